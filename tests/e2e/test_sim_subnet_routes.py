"""Whole runs on the simulated fleet, whose traffic follows the tables of opensm in ibsim."""

import json
from pathlib import Path

import pytest
from harness import mentions, reports
from ib_fabrics import fat_tree
from ibsim import problems
from sim import WRITE

FAULTS = {
    "unreachable": {"fault": "dead"},
    "packet-loss": {"fault": "lossy", "share": "5%"},
    "data-corruption": {"fault": "corrupting", "share": "1%"},
}


@pytest.fixture
def cluster(start_cluster):
    return start_cluster(fat_tree(spines=4))


def gaps(run):
    return "\n".join(gap["message"] for gap in run.report["coverage"]["gaps"])


def links(run):
    return run.report["coverage"]["links_tested"], run.report["coverage"]["links"]


def crossed(run):
    """By the world's own count."""
    return sum(bool(cable["from"]["flows"] and cable["to"]["flows"]) for cable in run.fabric.cables)


@pytest.mark.parametrize("size", [{"spines": 4}, {"leaves": 6, "per_leaf": 8, "parallel": 4}])
def test_paths_crosses_every_link(start_cluster, size):
    cluster = start_cluster(fat_tree(**size))
    run = cluster.world().run("paths", options=["--strict"])
    assert links(run) == (len(run.fabric.cables),) * 2 and crossed(run) == links(run)[0]
    assert not gaps(run) and reports() and len(run.results) < 4 * len(cluster.fabric.adapters())


@pytest.mark.parametrize("entry", ["ibv_rc_pingpong", {**WRITE, "pairs": "ring"}, "paths"])
def test_coverage_counts_the_links_that_flows_crossed(cluster, entry):
    run = cluster.world(hosts="h1,h2,h5,h7,h9,h14").run(entry)
    assert links(run)[0] == crossed(run) < links(run)[1]
    assert ("not on the routes" in gaps(run)) == (entry == "paths")


def test_spines_that_only_join_the_rails_take_pairs_across_rails(start_cluster):
    world = start_cluster(fat_tree(leaves=1, per_leaf=6, rails=2, spines=3)).world()
    assert links(run := world.run("paths")) == (0, 6) and "rails: cross" in json.dumps(run.report)
    assert links(world.run({"test": "paths", "rails": "cross"})) == (6, 6)


def test_a_healthy_fabric_passes_acceptance(cluster):
    run = cluster.world().run_scenario("acceptance")
    assert links(run) == (16, 16) and not (gaps(run) or run.report["watch"])


def test_a_bisection_fails_for_an_oversubscribed_spine_and_not_for_routes_that_meet(start_cluster):
    entry = {**WRITE, "pairs": "bisection", "expect": {"min_bandwidth": "60%"}}
    cluster = start_cluster(fat_tree(spines=4))
    mixed = "h1,h5,h2,h9,h3,h6,h13,h4,h11,h15,h7,h14,h10,h16,h8,h12"
    assert "took turns" in gaps(cluster.world(hosts=mixed).run(entry))
    assert kinds(start_cluster(fat_tree(spines=2)).world().run(entry, status=1)) == [
        ("rail", False)
    ]


def test_pairs_whose_routes_share_a_link_take_turns(start_cluster):
    entry = {**WRITE, "pairs": "all", "expect": {"min_bandwidth": "85%"}}
    run = start_cluster(fat_tree(leaves=3)).world().run(entry)
    assert not any(result["warnings"] for result in run.results)


@pytest.mark.parametrize("cause", FAULTS)
@pytest.mark.parametrize("where", [{"link": "leaf2-spine3"}, {"from": "spine3", "to": "leaf2"}])
def test_failures_vote_for_their_cable(cluster, cause, where):
    run = cluster.world({**FAULTS[cause], **where}).run("paths", status=1)
    assert cluster.suspects(run) == [(cluster.fabric.between("leaf2", "spine3"), cause, True)]
    told = "leaf2 port 7 <-> spine3 port 2" if "link" in where else "spine3 port 2 -> leaf2 port 7"
    assert told in run.stdout and reports()


def test_slow_pairs_vote_for_their_cable(cluster):
    fault = {"fault": "slow", "link": "leaf2-spine3", "rate": "100Gb/s"}
    run = cluster.world(fault).run_scenario("acceptance", status=1)
    assert [each[0] for each in cluster.suspects(run)] == [
        cluster.fabric.between("leaf2", "spine3")
    ]


@pytest.mark.parametrize(
    "faults, named",
    [
        ([{"switch": "spine2"}], ["spine2"]),
        ([{"host": "h6"}], ["h6:d0"]),
        ([{"host": "h16"}, {"link": "leaf1-spine2"}], ["h16:d0", ("leaf1", "spine2")]),
        (
            [{"link": "leaf1-spine2"}, {"link": "leaf3-spine4"}],
            [("leaf1", "spine2"), ("leaf3", "spine4")],
        ),
    ],
)
def test_other_parts_and_several_at_once(cluster, faults, named):
    run = cluster.world(*[{"fault": "dead", **each} for each in faults]).run("paths", status=1)
    parts = [each if isinstance(each, str) else cluster.fabric.between(*each) for each in named]
    assert [each[:2] for each in cluster.suspects(run)] == [(part, "unreachable") for part in parts]
    assert cluster.suspects(run)[-1][2]


def test_a_pair_that_was_added_for_a_link_can_be_reproduced(cluster):
    world = cluster.world({"fault": "dead", "link": "leaf2-spine3"})
    last = world.run("paths", status=1).failed[-1]
    assert [each["id"] for each in world.reproduce(last).failed] == [last["id"]]


def test_tables_that_change_name_no_link(cluster):
    world = cluster.world({"fault": "dead", "link": "leaf2-spine3"})
    Path("order").write_text(
        "".join(f"{n.port_guid:#x}\n" for n in cluster.fabric.adapters()[::-1])
    )
    cluster.after_case = lambda number: cluster.subnet.sweep(
        "--guid_routing_order_file", Path("order").resolve()
    )
    run = world.run("paths", status=1)
    assert "tables changed" in gaps(run) and links(run)[0] == 0
    assert not any(kind == "link" or confirmed for kind, confirmed in kinds(run))


def kinds(run):
    return [(each["kind"], each["confirmed"]) for each in run.report["suspects"]]


def test_adaptive_routing_is_found_out_and_claims_less(cluster):
    run = cluster.world(adaptive=True).run("paths")
    assert "adaptively" in gaps(run) and links(run)[0] == 0


@pytest.mark.parametrize("cause", FAULTS)
def test_adaptive_routing_confirms_no_healthy_part(cluster, cause):
    world = cluster.world({**FAULTS[cause], "link": "leaf2-spine3"}, adaptive=True)
    assert not any(
        kind in ["link", "switch", "port"] for kind, _ in kinds(world.run("paths", status=1))
    )


def test_a_degraded_cable_fails_a_run_that_covers_the_fabric(start_cluster):
    fabric = fat_tree()
    found = [("link-degraded", fabric.set_mode(fabric.between("leaf1", "spine2"), "1xEDR"))]
    world = start_cluster(fabric).world()
    assert problems(fabric, world.run("ibv_rc_pingpong").report["topology"], "note") == found
    assert problems(fabric, world.run("paths", status=1).report["topology"]) == found
    for glob, status in [("*", 1), ("degraded/leaf1 port 6+*", 0)]:
        Path("known").write_text(
            json.dumps([{"id": glob, "cause": "link-degraded", "reason": "r"}])
        )
        world.run("paths", options=["--known-failures", "known"], status=status)


def test_a_pulled_uplink_and_swapped_hosts_fail_a_run(start_cluster):
    Path("plan.csv").write_text(fat_tree().plan())
    cluster = start_cluster(fabric := fat_tree(swaps=[("h1:d0", "h8:d0")]))
    run = cluster.world().run("ibv_rc_pingpong", options=["--cabling", "plan.csv"], status=1)
    assert {ends[0][0] for _, ends in problems(fabric, run.report["topology"])} >= {
        "h1:d0",
        "h8:d0",
    }
    cluster.subnet.pull(fabric.between("leaf3", "spine2")[0])
    cluster.subnet.sweep()
    run = cluster.world().run("paths", status=1)
    assert problems(fabric, run.report["topology"]) == [("miscabled", "leaf3")]


def test_a_run_answers_for_the_planned_cables_of_its_own_leaves(cluster):
    Path("plan.csv").write_text(cluster.fabric.plan())
    cluster.subnet.pull(cluster.fabric.between("leaf3", "spine2")[0])
    cluster.subnet.sweep()
    for hosts, status in [("h[1-8]", 0), ("h[5-12]", 1)]:
        cluster.world(hosts=hosts).run(
            "ibv_rc_pingpong", options=["--cabling", "plan.csv"], status=status
        )


def test_tables_that_cannot_be_read_are_a_gap(cluster):
    world = cluster.world()
    cluster.subnet.console('Error "leaf3" 100 25')
    told = gaps(world.run("paths", options=["--strict"], status=3))
    assert "1 forwarding table could not be read" in told and "not on the routes" not in told


def test_a_saved_topology_gives_suspects_their_switch_and_a_group_its_leaf(cluster):
    Path("saved").write_text(cluster.subnet.tool("ibnetdiscover"))
    cluster.may_ask = lambda port: False
    options = {"options": ["--topology", "saved"], "status": 1}
    run = cluster.world({"fault": "dead", "host": "h6"}).run("paths", **options)
    assert mentions(run.stdout, "switch leaf2 port 2") and "not checked" in gaps(run)
    assert "--topology saved" in run.failed[0]["reproduce"] and not run.report["coverage"].get(
        "links"
    )

    world = cluster.world({"fault": "dead", "link": "leaf2-spine*"})
    run = world.run("paths", **options)
    assert kinds(run) == [("group", False)] and mentions(run.stdout, "on leaf2")
    Path("saved").unlink()
    again = world.call("run", "--rerun", "fabcheck-results", "--out", "again", status=1)
    assert "leaf2" in again.stdout


@pytest.mark.parametrize("case", ["paths", {"test": "ib_write_bw", "pairs": "all"}])
def test_a_cable_that_was_mended_is_signed_off(cluster, case):
    cluster.world({"fault": "dead", "link": "leaf2-spine3"}).run(case, status=1, out="night")
    cluster.world().fabcheck("run", "--rerun", "night", "--out", "mended")
    cluster.world().call("report", "night", "mended", "--out", "signoff")
    assert [each["kind"] for each in reports("signoff")["mended"]] == ["link"]
