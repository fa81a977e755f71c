"""`fabcheck topology` on simulated fabrics, compared with the cables that they really have."""

import json
from pathlib import Path

import pytest
from harness import check_schema
from sim import two_leaves
from sim_fabrics import leaf_spine, spines_that, switches_that, three_tier
from sim_map import FabricMap


class Found:
    def __init__(self, world, status=0):
        self.report = json.loads(world.fabcheck("topology", "--json", status=status).stdout)
        check_schema(self.report, "topology")
        self.fabric = FabricMap(json.loads(Path("truth.json").read_text()))
        self.links = [link for link in self.report["links"] if "cable" in link]
        self.host_links = [link for link in self.report["links"] if "cable" not in link]
        self.cables = sorted(map(self.fabric.cable, self.links))
        self.real_cables = sorted(cable["name"] for cable in self.fabric.cables)
        self.tiers = sorted(switch["tier"] for switch in self.report["switches"])
        self.problems = [x for x in self.report["findings"] if x["severity"] == "problem"]


@pytest.mark.parametrize("addresses", ["/31", "/30", "unrelated", "none"])
def test_every_cable_is_found_once(addresses):
    for world, tiers in [
        (leaf_spine(leaves=3, addresses=addresses), [1] * 3 + [2] * 4),
        (three_tier(pods=3, addresses=addresses), [1] * 6 + [2] * 6 + [3] * 4),
    ]:
        found = Found(world)
        assert found.cables == found.real_cables
        assert (found.tiers, found.report["findings"]) == (tiers, [])


def test_parallel_cables_are_told_apart_only_by_their_ports_addresses():
    found = Found(leaf_spine(parallel=2, rails=2))
    assert found.cables == found.real_cables
    found = Found(leaf_spine(parallel=2, addresses="none"))
    assert [link["may_be_several"] for link in found.links] == [True] * 8


def test_lldp_names_the_leaves_with_and_without_routers():
    found = Found(leaf_spine(routers=switches_that(lldp=True)))
    ends = [(x["from"]["host"], x["to"]["name"], x["to"]["port"]) for x in found.host_links]
    assert ends[1:3] == [("h2", "leaf1", "swp2"), ("h3", "leaf2", "swp1")]
    assert {link["from"]["name"] for link in found.links} == {"leaf1", "leaf2"}

    found = Found(two_leaves(routers=switches_that(lldp=True)))
    assert (found.tiers, len(found.host_links), found.links) == ([1, 1], 4, [])


@pytest.mark.parametrize("addresses", ["/31", "none"])
@pytest.mark.parametrize("leaves", [2, 4])
@pytest.mark.parametrize(
    "place",
    [
        {"link": "leaf1-spine3"},
        {"from": "leaf1", "to": "spine3"},
        {"from": "spine3", "to": "leaf1"},
    ],
)
def test_a_dead_cable_is_the_one_problem(place, leaves, addresses):
    world = leaf_spine({"fault": "dead", **place}, leaves=leaves, addresses=addresses)
    found = Found(world, status=1)
    assert [found.fabric.cable(problem["link"]) for problem in found.problems] == ["leaf1-spine3"]
    assert found.cables == found.real_cables


@pytest.mark.parametrize("pods", [2, 3])
def test_a_dead_cable_to_a_core_is_the_one_problem(pods):
    found = Found(three_tier({"fault": "dead", "link": "spine1-core2"}, pods=pods), status=1)
    assert [found.fabric.cable(problem["link"]) for problem in found.problems] == ["spine1-core2"]
    assert found.cables == found.real_cables


def test_worse_faults_are_problems_too():
    found = Found(leaf_spine({"fault": "dead", "switch": "spine3"}), status=1)
    assert {found.fabric.switch(x["switch"]) for x in found.problems} == {"leaf1", "leaf2"}
    faults = [{"fault": "dead", "link": f"leaf1-spine{n}"} for n in range(1, 5)]
    assert {x["cause"] for x in Found(leaf_spine(*faults), status=1).problems} == {"unreachable"}


def test_a_leaf_that_lacks_an_uplink_is_a_problem():
    found = Found(leaf_spine({"fault": "unrouted", "link": "leaf2-spine1"}, leaves=4), status=1)
    assert [found.fabric.switch(problem["switch"]) for problem in found.problems] == ["leaf2"]


@pytest.mark.parametrize(
    "routers",
    [
        spines_that(answers="never"),
        switches_that(answers="outbound"),
        switches_that(balances="packets"),
    ],
)
def test_paths_that_cannot_be_seen_are_a_note(routers):
    found = Found(leaf_spine(leaves=3, routers=routers))
    assert [finding["severity"] for finding in found.report["findings"]] == ["note"]
    assert found.cables == found.real_cables


def test_routers_that_many_hosts_exhaust_are_no_problem():
    routers = switches_that(icmp_rate=5, icmp_burst=5)
    found = Found(leaf_spine(leaves=4, per_leaf=16, routers=routers))
    assert found.cables == found.real_cables


def test_64_leaves_fit_a_page():
    world = leaf_spine(leaves=64, spines=9, per_leaf=1, routers=switches_that(lldp=True))
    lines = world.fabcheck("topology").stdout.splitlines()
    assert len([line for line in lines if "9 uplinks" in line]) == 64
    assert len(lines) < 80 and max(map(len, lines)) < 120


def test_a_run_keeps_its_topology_only_if_it_traced():
    run = leaf_spine().run("paths", status=None)
    cables = [run.fabric.cable(x) for x in run.report["topology"]["links"] if "cable" in x]
    assert len(set(cables)) == len(cables) == 8
    assert "topology" not in two_leaves().run("paths", status=None).report
