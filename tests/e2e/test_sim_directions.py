"""`directions: both`: each pair runs with its opposite, on the simulated fleet."""

import pytest
from harness import PASS, applied, scenario
from sim import SLOW, WRITE, World, between, pairs, speed

BOTH = {**WRITE, "directions": "both"}
FULL = {**BOTH, "expect": {"min_bandwidth": "85%"}}
SLOW_FROM_H1_TO_H2 = {"fault": "slow", "rate": "100Gb/s", "from": "h1", "to": "h2"}


def names(*hosts):
    return sorted("+".join(f"{host}:d0" for host in pair.split("+")) for pair in hosts)


def test_it_adds_the_opposite_ids_and_no_time():
    world = World(hosts=5)
    one = world.run({**WRITE, "pairs": "all"}, out="one")
    both = world.run({**FULL, "pairs": "all"})
    assert both.verdicts == [PASS] * 20 and len(set(pairs(both.results))) == 20
    assert {each["id"] for each in one.results} < {each["id"] for each in both.results}
    assert both.report["duration_ns"] < 1.1 * one.report["duration_ns"]
    assert (
        "20 pairs in 5 rounds" in world.fabcheck("plan", scenario({**BOTH, "pairs": "all"})).stdout
    )


def test_the_direction_that_one_way_misses_is_found_and_alone_is_rerun_and_reproduced():
    world = World(SLOW_FROM_H1_TO_H2, hosts=2)
    assert world.run({**FULL, "directions": "one"}).verdicts == [PASS]
    for entry in [FULL, {**FULL, "pairs": between("h1+h2")}]:
        first = world.run(entry, status=1, out="first")
        assert len(first.results) == 2 and pairs(first.failed) == names("h2+h1")
        again = world.run(entry, options=["--rerun", "first"], status=1)
        assert pairs(again.results) == names("h2+h1")
        assert world.reproduce(first.failed[0]).verdicts == [SLOW]


def test_a_baseline_of_one_direction_still_serves():
    entry = {**WRITE, "expect": {"min_vs_baseline": "93%"}}
    World(hosts=2).run(entry, out="before")
    slow = World({"fault": "slow", "rate": "100Gb/s", "port": "h2:d0"}, hosts=2)
    run = slow.run({**entry, "directions": "both"}, options=["--baseline", "before"], status=1)
    assert pairs(run.failed) == names("h1+h2")


@pytest.mark.parametrize(
    "more, expected",
    [
        ({"pairs": "ring"}, ["h1+h2", "h2+h1"]),
        ({"pairs": between("h2+h1", "h1+h2")}, ["h1+h2", "h2+h1"]),
        ({"pairs": "loopback"}, ["h1+h1", "h2+h2"]),
        ({"bidirectional": True}, ["h1+h2"]),
    ],
)
def test_nothing_runs_twice(more, expected):
    run = World(hosts=2).run({**FULL, **more})
    assert pairs(run.results) == names(*expected)
    assert run.report["duration_ns"] // 10**9 == 1


def test_an_incast_shares_its_one_port_in_each_direction():
    run = World(hosts=5).run({**FULL, "pairs": "incast"})
    assert [round(speed(result)) for result in run.results] == [100] * 8


def test_the_two_directions_of_a_fixed_multicast_group_take_turns():
    entry = {"test": "mckey", "directions": "both"}
    together, in_turn = (World(hosts=2).run(e) for e in [entry, {**entry, "group": "239.1.1.1"}])
    assert together.verdicts == in_turn.verdicts == [PASS] * 2
    assert in_turn.report["duration_ns"] > 1.5 * together.report["duration_ns"]


@pytest.mark.parametrize("sender, receiver", [("h1", "h3"), ("h3", "h1")])
def test_acceptance_fills_each_direction_between_two_ports(sender, receiver):
    slow = {"fault": "slow", "rate": "300Gb/s", "from": sender, "to": receiver}
    run = World(slow, hosts=6).run_scenario("acceptance", status=1)
    assert pairs(run.failed) == names(f"{receiver}+{sender}")


def test_the_two_directions_have_as_much_in_flight_as_one():
    world, entry = World(hosts=2), {**BOTH, "tx_depth": [1, 8]}
    depths = [applied(result, "tx_depth") for result in world.run(entry).results]
    assert depths == [[1, 1], [1, 1], [4, 4], [4, 4]]
    (alone,) = world.run(entry, options=["--only", "*=8]/h2*"]).results
    assert applied(alone, "tx_depth") == [4, 4]


def test_a_pair_with_a_delay_does_not_pass_its_retest_by_a_deeper_window():
    delay = {"fault": "delaying", "delay": "250us", "from": "h1:d0"}
    case = {**WRITE, "pairs": "all", "directions": "both", "expect": {"min_bandwidth": "50%"}}
    assert World(delay).run(case, status=1).suspects == [("h1:d0", "below-threshold", True)]
