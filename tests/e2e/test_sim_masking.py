"""A second fault behind a bad link, and switches that several bad cables only seem to have."""

import pytest
import sim_verdicts
from sim import WRITE
from sim_fabrics import leaf_spine, spines_that, switches_that

PATHS = {"test": "paths", "dscp": 26}
LINE_RATE = {**WRITE, "pairs": "all", "connections": 4, "expect": {"min_bandwidth": "85%"}}
WIDE = {"uplinks": {"rate": "3200Gb/s"}}
CABLE = {"link": "leaf1-spine1"}
DEAD = {"fault": "dead", **CABLE}
REMARKING = {"fault": "remarking"}


def test_a_pair_that_a_dead_cable_fails_is_retested_beside_it():
    slow = {"fault": "slow", "rate": "40Gb/s", "from": "h3:d0", "to": "h1:d0"}
    case = {**LINE_RATE, "connections": 16, "directions": "both"}
    run = leaf_spine(DEAD, slow, leaves=3, spines=2, **WIDE).run(case, status=1)
    assert {each["cause"] for each in run.failed} <= {"unreachable", "packet-loss"}
    assert run.suspects == [
        ("h1:d0+h3:d0", "below-threshold", False),
        ("leaf1-spine1", "unreachable", True),
    ]


def test_loss_that_is_repaired_shows_in_the_retests_beside_a_dead_cable():
    lossy = {"fault": "lossy", "one_in": 100000, "link": "leaf1-spine2"}
    run = leaf_spine(DEAD, lossy, leaves=3, spines=3).run(
        {**WRITE, "pairs": "all", "connections": 16}, status=1
    )
    assert run.suspects == [("leaf1-spine1", "unreachable", True)]
    assert [each[:2] for each in run.watch] == [("leaf1-spine2", "packet-loss")]


@pytest.mark.parametrize("spell", ["2s", "3s", "15s"])
@pytest.mark.parametrize("start", ["leaf2", "spine2"])
def test_a_cable_that_is_dead_now_and_then_beside_one_that_always_is(start, spell):
    times = {"start": "40s", "for": spell, "every": "31s"}
    flapping = {"fault": "dead", "link": "leaf2-spine2", "from": start, **times}
    case = {**WRITE, "pairs": "all", "connections": 4, "duration": "10s"}
    run = leaf_spine({**DEAD, "only": "rdma"}, flapping, spines=2, per_leaf=4).run(case, status=1)
    assert run.suspects == [(f"leaf{n}-spine{n}", "unreachable", True) for n in [1, 2]]


def test_corruption_on_one_cable_hides_no_slowness_of_another():
    corrupting = {"fault": "corrupting", "one_in": 1000, "link": "leaf3-spine1"}
    slow = {"fault": "slow", "rate": "100Gb/s", **CABLE, "from": "spine1"}
    world = leaf_spine(corrupting, slow, leaves=3, spines=1, per_leaf=4, **WIDE)
    assert world.run(PATHS, {**LINE_RATE, "directions": "both"}, status=1).suspects == [
        ("leaf1-spine1", "below-threshold", True),
        ("leaf3-spine1", "data-corruption", True),
    ]


def test_faint_loss_on_all_uplinks_hides_no_slow_one():
    lossy = {"fault": "lossy", "one_in": 2000, "link": "leaf2-*"}
    slow = {"fault": "slow", "rate": "40Gb/s", **CABLE}
    run = leaf_spine(lossy, slow, parallel=2, per_leaf=6).run(PATHS, status=1)
    assert ("leaf1-spine1", "below-threshold", True) in run.suspects


def test_a_cable_between_two_switches_with_no_good_one_confirms_neither():
    world = leaf_spine({**REMARKING, **CABLE}, {**REMARKING, "switch": "spine2"}, spines=2)
    cables = ["leaf1-spine1", "leaf1-spine2", "leaf2-spine2"]
    assert world.run(PATHS, status=1).suspects == [(c, "tos-rewritten", True) for c in cables]


def test_parallel_cables_are_neither_of_their_switches():
    world = leaf_spine({**REMARKING, "link": "leaf1-spine1*"}, leaves=3, spines=2, parallel=3)
    assert [each["kind"] for each in world.run(PATHS, status=1).report["suspects"]] == ["link"] * 3


def test_one_cable_to_layer_2_spines_gives_the_group_behind_it():
    fault = {"fault": "corrupting", **CABLE}
    world = leaf_spine(fault, leaves=4, spines=2, routers=spines_that(routes=False))
    others = " ".join(f"h{number}:d0" for number in range(3, 9))
    assert world.run(PATHS, status=1).suspects == [
        (f"h1:d0 h2:d0 | {others}", "data-corruption", False)
    ]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_group_behind_switches_that_spray_has_whole_leaves(seed):
    lossy = {"fault": "lossy", "one_in": 1200, "link": "leaf1-*"}
    world = leaf_spine(lossy, spines=2, per_leaf=8, routers=switches_that(balances="packets"))
    (suspect,) = world.run(PATHS, status=1, seed=seed).report["suspects"]
    numbers = [sorted(int(port["host"][1:]) for port in ports) for ports in suspect["groups"]]
    assert sorted(numbers) == [list(range(1, 9)), list(range(9, 17))]


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(6007248, id="a LAG member before the probed link"),
        pytest.param(5004331, id="a bond with a delay"),
        pytest.param(5008049, id="a port whose neighbours are not known"),
        pytest.param(3000962, id="a bad pair beside a bad cable"),
        pytest.param(3001092, id="a host with one port in a pair"),
        pytest.param(6001101, id="twins that drew warnings first"),
        pytest.param(7007484, id="a spine that shows twice beside a dead one"),
        pytest.param(7000663, id="a dead uplink beside a silent spine"),
        pytest.param(7002865, id="loss that looks slow beside a slow port"),
        pytest.param(7007595, id="a slow only uplink beside another fault"),
        pytest.param(3000309, id="leaves that seemed to be one"),
        pytest.param(9000810, id="half a spine beside an uplink that dies", marks=pytest.mark.slow),
        pytest.param(9000544, id="the two directions of a cable that look like two"),
        pytest.param(8003754, id="answers that a parallel cable loses", marks=pytest.mark.slow),
        pytest.param(3000750, id="labels that are ignored", marks=pytest.mark.slow),
    ],
)
def test_drawn_worlds_get_the_right_verdict(seed):
    counts = sim_verdicts.score(seed)
    assert not any(counts[key] for key in ["false_passes", "healthy_failed", "healthy_confirmed"])
    assert counts["named"] == counts["faults"]


@pytest.mark.slow
def test_no_uplink_is_confirmed_by_flows_that_do_not_keep_to_their_labels():
    counts = sim_verdicts.score(9100398)
    assert not counts["healthy_confirmed"] and not counts["false_passes"]
