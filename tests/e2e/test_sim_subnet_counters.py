"""Whole runs on the simulated fleet, whose switches' counters are ibsim's."""

import json
from pathlib import Path

import pytest
from harness import PASS, mentions, reports
from ib_fabrics import fat_tree
from ibsim import checked, problems
from sim import WRITE, World

CASES = ["ibv_rc_pingpong", WRITE, "ibv_ud_pingpong"]


@pytest.fixture
def cluster(start_cluster):
    return start_cluster(fat_tree(leaves=3, per_leaf=2))


def gaps(run):
    return [(gap["message"], gap["blocks"]) for gap in run.report["coverage"]["gaps"]]


def set_after_cases(cluster, end, name, values):
    """One value for each reading; the last one stays."""
    last = len(values) - 1
    cluster.after_case = lambda n: cluster.subnet.count(end, **{name: values[min(n - 1, last)]})


def known(**entry):
    Path("known.yaml").write_text(json.dumps([{"reason": "ordered", **entry}]))
    return ["--known-failures", "known.yaml"]


def test_old_errors_are_no_fault_and_nothing_is_cleared(cluster):
    cluster.subnet.count(("spine1", 2), SymbolErrorCounter=900)
    before = cluster.subnet.errors()
    run = cluster.world().run(*CASES, options=["--strict"])
    assert not (gaps(run) or run.report["suspects"] or run.report["topology"]["findings"])
    assert (
        cluster.readings == len(CASES) + cluster.PROBE_READINGS
        and cluster.subnet.errors() == before
    )


@pytest.mark.parametrize("values, confirmed", [([10, 10, 17], False), ([10, 13, 17], True)])
def test_a_counter_that_moves_names_its_cable_though_every_test_passed(cluster, values, confirmed):
    ends = cluster.fabric.between("leaf2", "spine1")
    cluster.subnet.count(ends[1], SymbolErrorCounter=10)
    set_after_cases(cluster, ends[1], "SymbolErrorCounter", values)
    world = cluster.world()
    run = world.run(*CASES, status=1)
    assert set(run.verdicts) == {PASS} and reports()
    assert cluster.suspects(run) == [(ends, "link-errors", confirmed)]
    first = "ib_write_bw" if confirmed else "ibv_ud_pingpong"
    assert mentions(run.stdout, "leaf2 port 3 <-> spine1 port 2", "SymbolErrorCounter +7", first)


def test_a_hosts_cable_is_told_as_its_port(cluster):
    set_after_cases(cluster, ("leaf2", 2), "PortRcvErrors", [4])
    run = cluster.world().run(*CASES, status=1)
    assert cluster.suspects(run) == [("h4:d0", "link-errors", False)]
    far = run.report["suspects"][0]["switch_port"]
    assert (far["name"], far["port"]) == ("leaf2", "2")


@pytest.mark.parametrize("name", ["PortXmitDiscards", "PortRcvRemotePhysicalErrors", "VL15Dropped"])
def test_counters_that_tell_of_other_parts_blame_no_cable(cluster, name):
    set_after_cases(cluster, ("spine1", 2), name, [4])
    run = cluster.world().run(*CASES)
    assert not run.report["suspects"]
    assert [cause for cause, _ in problems(cluster.fabric, run.report["topology"], "note")] == [
        "link-errors"
    ]


def test_a_cable_that_the_runs_traffic_cannot_take_is_only_watched(cluster):
    ends = cluster.fabric.between("leaf3", "spine1")
    set_after_cases(cluster, ends[0], "SymbolErrorCounter", [4])
    run = cluster.world(hosts="h[1-4]").run(*CASES)
    assert not run.report["suspects"] and run.report["coverage"]["links"] == 4
    assert cluster.suspects(run, "watch") == [(ends, "link-errors", False)]


def test_a_counter_that_was_cleared_has_not_moved(cluster):
    cluster.subnet.count(("spine1", 2), SymbolErrorCounter=50)
    set_after_cases(cluster, ("spine1", 2), "SymbolErrorCounter", [0])
    run = cluster.world().run(*CASES)
    assert gaps(run) == [("spine1 port 2 had its counters cleared during the run", False)]


def test_errors_after_a_clearing_count(cluster):
    cluster.subnet.count(("spine1", 2), SymbolErrorCounter=50)
    set_after_cases(cluster, ("spine1", 2), "SymbolErrorCounter", [3])
    assert mentions(cluster.world().run(*CASES, status=1).stdout, "SymbolErrorCounter +3")


def test_a_counter_that_reaches_its_maximum(cluster):
    set_after_cases(cluster, ("spine1", 2), "LinkErrorRecoveryCounter", [255])
    assert mentions(cluster.world().run(*CASES, status=1).stdout, "+255 or more", "stuck")


@pytest.mark.parametrize("options, status", [([], 0), (["--strict"], 3)])
def test_a_stuck_counter_is_a_gap(cluster, options, status):
    cluster.subnet.count(("spine1", 2), SymbolErrorCounter=65535)
    ((message, blocks),) = gaps(cluster.world().run(*CASES, options=options, status=status))
    assert mentions(message, "spine1 port 2", "stuck") and blocks == bool(status)


def test_a_switch_that_stops_answering_is_a_gap(cluster):
    cluster.after_case = lambda number: cluster.subnet.console('Error "spine2" 100 18')
    run = cluster.world().run(CASES[0], options=["--strict"], status=3)
    assert mentions(gaps(run)[0][0], "3 ports", "spine2")


def test_counters_that_the_first_reading_missed_are_a_gap(cluster):
    world = cluster.world()
    cluster.subnet.console('Error "spine2" 100 18')
    cluster.after_case = lambda number: cluster.subnet.console('Error "spine2" 0')
    assert mentions(gaps(world.run(*CASES, options=["--strict"], status=3))[0][0], "spine2")


def test_a_known_bad_cable(cluster):
    set_after_cases(cluster, ("spine1", 2), "SymbolErrorCounter", [4])
    options = known(id="errors/leaf2 port 3+spine1 port 2", cause="link-errors")
    run = cluster.world().run(*CASES, options=options)
    assert not run.report["suspects"] and not gaps(run)
    set_after_cases(cluster, ("spine1", 2), "SymbolErrorCounter", [9])
    assert cluster.world().run(*CASES, options=known(id="*"), status=1).report["suspects"]


def test_a_rerun_does_not_clear_a_cable_that_counted_errors(cluster):
    set_after_cases(cluster, ("spine1", 2), "SymbolErrorCounter", [4])
    Path("plan.csv").write_text(cluster.fabric.plan())
    cluster.world({"fault": "dead", "host": "h1"}).run(
        *CASES, options=["--cabling", "plan.csv"], status=1
    )
    told = cluster.world().call("run", "--rerun", "fabcheck-results", "--out", "again", status=3)
    assert "link errors" in told.stderr


def test_any_host_may_ask_and_another_takes_over(cluster):
    cluster.may_ask = lambda port: port in ["h3:d0", "h6:d0"]

    def after_case(number):
        cluster.may_ask = lambda port: port == "h6:d0"
        cluster.subnet.count(("spine1", 2), SymbolErrorCounter=int(number > 1))

    cluster.after_case = after_case
    run = cluster.world().run(*CASES, status=1)
    assert len(run.report["suspects"]) == 1 and not gaps(run)


def test_separate_rails_are_asked_each_for_itself(start_cluster):
    cluster = start_cluster(fat_tree(leaves=2, per_leaf=2, rails=2, separate=True))
    world = cluster.world()
    report = checked(world.fabcheck("topology", "--json").stdout)
    assert len(report["subnets"]) == 2
    own = {
        (link["from"].get("host"), link["from"].get("device"), link["to"]["name"])
        for link in report["links"]
    }
    assert own >= {("h1", "d0", "leaf1"), ("h4", "d1", "leaf4")}
    cluster.after_case = lambda number: cluster.subnets[1].count(("spine4", 1), PortRcvErrors=2)
    run = world.run(*CASES, status=1)
    assert cluster.suspects(run) == [
        (cluster.fabric.between("leaf3", "spine4"), "link-errors", False)
    ]

    cluster.may_ask = lambda port: port.endswith("d0")
    assert gaps(world.run(*CASES)) == [
        ("the InfiniBand switches of 4 ports were not checked", False)
    ]


def test_without_access_a_run_says_so_once_and_topology_says_what_is_needed():
    world = World(ports={"fabric": "infiniband"})
    run = world.run(*CASES, options=["--strict"])
    assert gaps(run) == [("the InfiniBand switches were not checked", False)]
    assert run.stdout.count("GAP") == 1 and not run.report.get("topology")
    assert mentions(world.fabcheck("topology", status=3).stdout, "umad", "--from")
