"""Which parts a run's failures are pinned on."""

import pytest
from sim import SLOW, WRITE, World, pairs, two_leaves
from sim_score import RIGHT, score

ALL = {**WRITE, "verify": "all", "pairs": "all"}
LINE_RATE = {**WRITE, "pairs": "all", "expect": {"min_bandwidth": "85%"}}
CORRUPTION = "data-corruption"


@pytest.mark.parametrize("pattern", ["cover", "ring", "all"])
@pytest.mark.parametrize(
    "fault, cause",
    [
        ({"fault": "corrupting"}, CORRUPTION),
        ({"fault": "dead"}, "unreachable"),
        ({"fault": "dead", "only": "rdma"}, "rdma-blocked"),
        ({"fault": "small-mtu", "mtu": 1500}, "path-mtu"),
        ({"fault": "slow", "rate": "100Gb/s"}, "below-threshold"),
        ({"fault": "down"}, "port-down"),
    ],
)
def test_one_bad_port_is_confirmed_and_no_other(fault, cause, pattern):
    world = World({**fault, "port": "h3:d1"}, hosts=6, rails=2)
    run = world.run({**LINE_RATE, "verify": "all", "pairs": pattern}, status=1)
    assert run.suspects == [("h3:d1", cause, True)] and score(run) == RIGHT
    assert all("h3:d1" in each for each in pairs(run.failed))


@pytest.mark.parametrize("direction", ["from", "to"])
def test_a_port_that_corrupts_in_one_direction_is_confirmed(direction):
    run = World({"fault": "corrupting", direction: "h2:d0"}).run(
        {**WRITE, "pairs": "ring"}, status=1
    )
    assert len(run.failed) == 1 and run.suspects == [("h2:d0", CORRUPTION, True)]
    assert run.stdout.split("\n\n")[1].startswith(f"SUSPECT h2:d0:1: {CORRUPTION}")


def test_several_bad_ports_each_get_their_own_cause():
    faults = [
        {"fault": "corrupting", "port": "h2:d0"},
        {"fault": "dead", "port": "h5:d0"},
        {"fault": "dead", "port": "h7:d1"},
    ]
    run = World(*faults, hosts=8, rails=2).run(ALL, status=1)
    assert run.suspects == [
        ("h2:d0", CORRUPTION, True),
        ("h5:d0", "unreachable", True),
        ("h7:d1", "unreachable", True),
    ]


def test_two_hosts_cannot_tell_which_end_it_is():
    run = World({"fault": "corrupting", "port": "h2:d0"}, hosts=2).run(ALL, status=1)
    assert run.suspects == [("h1:d0+h2:d0", CORRUPTION, False)] and score(run) == RIGHT


def test_a_fault_of_one_path_blames_neither_end():
    faults = [{"fault": "corrupting", "from": a, "to": b} for a, b in [("h1", "h2"), ("h2", "h1")]]
    run = World(*faults).run(ALL, status=1)
    assert run.suspects == [("h1:d0+h2:d0", CORRUPTION, False)] and score(run) == RIGHT


def test_a_fault_of_all_paths_of_a_rail_blames_that_rail():
    cables = [{"from": f"*:d{rail}", "to": f"leaf{rail}"} for rail in [0, 1]]
    fault = {"fault": "corrupting", "switch": "leaf1"}
    run = World(fault, rails=2, switches="leaf[0-1]", cables=cables).run(ALL, status=1)
    assert run.suspects == [("rail", CORRUPTION, False)] and score(run) == RIGHT
    (suspect,) = run.report["suspects"]
    assert (suspect["rail"], suspect["failures"]) == ("10.1.0.0/16", 6)


def test_a_bound_that_no_pair_meets_blames_the_rail_and_no_host():
    run = World(hosts=3).run({**LINE_RATE, "expect": {"min_bandwidth": "99%"}}, status=1)
    assert run.verdicts == [SLOW] * 3 and run.suspects == [("rail", "below-threshold", False)]


def test_a_pair_that_is_slow_only_beside_others_passes_alone():
    run = two_leaves().run(LINE_RATE)
    assert sum(len(result["warnings"]) for result in run.results) == 4 and run.suspects == []


def test_a_weak_spine_fails_the_bisection_and_its_command_repeats_that():
    world = two_leaves()
    run = world.run({**LINE_RATE, "pairs": "bisection"}, status=1)
    assert run.verdicts == [SLOW] * 2 and run.suspects == [("rail", "below-threshold", False)]
    assert world.reproduce(run.results[0]).verdicts == [SLOW] * 2


def test_a_lost_host_costs_its_own_results_and_is_the_one_suspect():
    world = World({"fault": "agent-silent", "host": "h4", "start": "1.5s"}, rails=2)
    run = world.run(ALL, {**ALL, "pairs": "ring"}, status=3)
    assert run.suspects == [("h4", "agent-lost", True)] and score(run) == RIGHT
    assert {(each["cause"], "h4" in each["id"]) for each in run.failed} == {("agent-lost", True)}
    assert any("h4" in each["id"] and each["status"] == "pass" for each in run.results)
