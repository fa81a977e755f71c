"""`fabcheck topology` on a subnet in ibsim, beside the stock tools."""

import itertools
import re
from pathlib import Path

import pytest
from harness import fabcheck, mentions, refusal
from ib_fabrics import Fabric, add_aggregation_nodes, fat_tree
from ibsim import Routes, checked, errors_of, links_of, problems


def three_tiers(pods=2):
    fabric = Fabric()
    for host in range(4 * pods):
        fabric.cable(f"h{host + 1}:d0", f"leaf{host // 2 + 1}")
    for leaf, spine in itertools.product(range(2 * pods), range(2)):
        fabric.cable(f"leaf{leaf + 1}", f"spine{leaf // 2 * 2 + spine + 1}")
    for spine, core in itertools.product(range(2 * pods), range(2)):
        fabric.cable(f"spine{spine + 1}", f"core{spine % 2 * 2 + core + 1}")
    return fabric


def messages(report):
    return "\n".join(each["message"] for each in report["findings"])


@pytest.mark.parametrize("make", [lambda: fat_tree(parallel=2), three_tiers])
def test_cables_paths_and_counters_are_those_of_the_stock_tools(start_subnet, make):
    subnet = start_subnet(fabric := make())
    uplink, own = fabric.between("leaf2", "spine2"), fabric.between(
        "h3:d0", "leaf1" if "core1" not in fabric.nodes else "leaf2"
    )
    subnet.count(uplink[1], SymbolErrorCounter=77, PortXmitDiscards=2)
    subnet.count(own[0], LinkDownedCounter=1)
    before = subnet.errors()
    report = subnet.topology("--routes")

    assert links_of(report) == subnet.links() and len(report["links"]) == len(fabric.cables)
    assert errors_of(report) == before == subnet.errors() and len(before) == 2
    routes = Routes(report)
    pairs = list(itertools.permutations(routes.leaves, 2))
    assert [routes.trace(*pair) for pair in pairs] == subnet.traces(pairs)
    assert problems(fabric, report, "note") == [("link-errors", own), ("link-errors", uplink)]
    tiers = {each["name"]: each["tier"] for each in report["switches"]}
    assert tiers == {name: "lsc".index(name[0]) + 1 for name in tiers}


def test_it_needs_no_verbs_device_and_names_its_own_port_as_the_host_does(start_subnet):
    subnet = start_subnet(fat_tree())
    (own,) = [link["from"] for link in subnet.topology()["links"] if "host" in link["from"]]
    assert (own["device"], int(own["guid"], 16)) == ("ibsim0", subnet.nodes[0].port_guid)
    told = subnet.fabcheck("topology").stdout
    assert mentions(told, "leaf1 port 5 <-> spine1 port 1", "4xEDR", "Leaves: 4", "Spines: 2")


def test_without_the_libraries_it_says_what_to_install(start_subnet):
    Path("libibnetdisc.so.5").touch()
    broken = {**start_subnet(fat_tree()).environment(), "LD_LIBRARY_PATH": "."}
    assert mentions(fabcheck("topology", env=broken, status=3).stdout, "libibnetdisc5", "--from")


def test_aggregation_nodes_and_factory_names_are_no_faults(start_subnet):
    add_aggregation_nodes(fabric := fat_tree(rails=2))
    for node in [*fabric.adapters()[::3], *fabric.switches()[:2]]:
        node.description = "Quantum Mellanox Technologies" if node.is_switch else "localhost HCA-1"
    fabric.set_mode(fabric.between("sharp:spine1", "spine1"), "1xQDR")
    report = start_subnet(fabric).topology()
    assert not report["findings"] and len(report["links"]) == 32 + 16
    assert [each["name"] for each in report["switches"]].count(None) == 2


def test_degraded_cables_are_named_and_no_others(start_subnet):
    fabric = fat_tree(spines=4)
    spoiled = [
        fabric.set_mode(fabric.between("h7:d0", "leaf2"), "4xQDR"),
        fabric.set_mode(fabric.between("leaf1", "spine2"), "1xEDR"),
        fabric.set_mode(fabric.between("leaf2", "spine1"), "4xFDR"),
        fabric.train_low(fabric.between("leaf3", "spine3")),
    ]
    subnet = start_subnet(fabric)
    report = subnet.topology(status=1)
    assert problems(fabric, report) == [("link-degraded", ends) for ends in spoiled]
    assert links_of(report) == subnet.links()
    assert messages(report).count("both of its ports can do 4xEDR") == 1


def test_a_fabric_whose_uplinks_all_trained_low_is_not_its_own_measure(start_subnet):
    fabric = fat_tree()
    spoiled = [fabric.train_low(ends) for ends in fabric.cables if ends[0][0].startswith("leaf")]
    report = start_subnet(fabric).topology(status=1)
    assert problems(fabric, report) == [("link-degraded", ends) for ends in spoiled]


def test_hosts_with_older_adapters_are_a_note(start_subnet):
    fabric = fat_tree()
    older = [fabric.set_mode(ends, "4xQDR") for ends in fabric.cables[4:8]]
    report = start_subnet(fabric).topology()
    assert problems(fabric, report, "note") == [("link-degraded", ends) for ends in older]


def test_a_stuck_counter_is_said_to_be_stuck(start_subnet):
    subnet = start_subnet(fat_tree())
    subnet.count(("spine1", 2), SymbolErrorCounter=65535, LinkDownedCounter=254)
    assert mentions(messages(subnet.topology()), "65535 (stuck)", "LinkDownedCounter 254")
    assert messages(subnet.topology()).count("stuck") == 1


def test_a_pulled_uplink_leaves_its_leaf_short_and_routes_lost(start_subnet):
    subnet = start_subnet(fabric := fat_tree(spines=4))
    subnet.pull(fabric.between("leaf3", "spine2")[0])
    assert {cause for cause, _ in problems(fabric, subnet.topology("--routes", status=1))} == {
        "miscabled",
        "unreachable",
    }
    subnet.sweep()
    report = subnet.topology("--routes", status=1)
    assert problems(fabric, report) == [("miscabled", "leaf3")]
    assert links_of(report) == subnet.links()
    assert errors_of(subnet.topology(status=1)) == subnet.errors()


def test_a_host_on_a_core_makes_it_no_leaf_and_a_spine_may_lack_an_uplink(start_subnet):
    (fabric := three_tiers(pods=3)).cable("h99:d0", "core1")
    subnet = start_subnet(fabric)
    assert not subnet.topology()["findings"]
    subnet.pull(fabric.between("spine4", "core3")[0])
    subnet.sweep()
    assert problems(fabric, subnet.topology(status=1)) == [("miscabled", "spine4")]


def test_a_spine_with_some_hosts_still_has_its_leaves_uplinks(start_subnet):
    fabric = fat_tree(spines=4)
    for number in range(3):
        fabric.cable(f"h9{number}:d0", "spine1")
    subnet = start_subnet(fabric)
    subnet.pull(fabric.between("leaf3", "spine1")[0])
    subnet.sweep()
    assert problems(fabric, subnet.topology(status=1)) == [("miscabled", "leaf3")]


def test_a_ring_of_switches_with_unequal_hosts_has_no_uplinks(start_subnet):
    fabric = Fabric()
    for leaf, hosts in enumerate([4, 4, 2, 4, 4, 1]):
        for number in range(hosts):
            fabric.cable(f"h{leaf * 4 + number + 1}:d0", f"leaf{leaf}")
        fabric.cable(f"leaf{leaf}", f"leaf{(leaf + 1) % 6}")
    assert {each["tier"] for each in start_subnet(fabric).topology()["switches"]} == {1}


@pytest.mark.parametrize("attribute, words", [(21, "state of"), (25, "forwarding table")])
def test_what_a_switch_does_not_tell_is_not_proven(start_subnet, attribute, words):
    subnet = start_subnet(fat_tree())
    subnet.console(f'Error "leaf3" 100 {attribute}')
    assert words in messages(subnet.topology("--routes", status=3))


def test_a_port_with_a_link_that_is_not_active(start_subnet):
    subnet = start_subnet(fabric := fat_tree())
    subnet.pull((ends := fabric.between("h6:d0", "leaf2"))[0])
    subnet.plug(*ends)
    assert problems(fabric, subnet.topology(status=1)) == [("port-down", ends)]


def test_a_subnet_without_a_manager_is_one_finding(start_subnet):
    report = start_subnet(fabric := fat_tree(), managed=False).topology(status=1)
    assert problems(fabric, report) == [("no-subnet-manager", None)]
    assert len(report["links"]) == len(fabric.cables)


def test_a_duplicate_guid(start_subnet):
    subnet = start_subnet(fabric := fat_tree())
    subnet.console(f'Guid "h11:d0" {fabric.nodes["h6:d0"].guid:#x}')
    (found,) = subnet.topology(status=1)["findings"]
    assert found["cause"] == "duplicate-address"
    assert mentions(found["message"], "leaf2 port 2", "leaf3 port 3")


def test_ports_on_another_rails_leaf(start_subnet):
    fabric = fat_tree(leaves=2, per_leaf=8, rails=2, swaps=[("h3:d0", "h3:d1")])
    swapped = [fabric.between("h3:d0", "leaf3"), fabric.between("h3:d1", "leaf1")]
    subnet = start_subnet(fabric)
    assert problems(fabric, subnet.topology(status=1)) == [("miscabled", ends) for ends in swapped]
    Path("plan.csv").write_text(fabric.plan())
    assert not subnet.topology("--cabling", "plan.csv")["findings"]
    Path("plan.csv").write_text(fat_tree(leaves=2, per_leaf=8, rails=2).plan())
    assert len(subnet.topology("--cabling", "plan.csv", status=1)["findings"]) == 2


def test_hosts_with_all_their_rails_on_one_leaf_follow_no_pattern(start_subnet):
    fabric = Fabric()
    for host, rail in itertools.product(range(9), range(2)):
        fabric.cable(f"h{host + 1}:d{rail}", f"leaf{host // 3 + 1}")
    for leaf in range(3):
        fabric.cable(f"leaf{leaf + 1}", "spine1")
    assert not start_subnet(fabric).topology()["findings"]


@pytest.mark.parametrize("plan", ["csv", "json", "ibnetdiscover"])
def test_swapped_pulled_and_extra_cables_against_a_plan(start_subnet, plan):
    subnet = start_subnet(fabric := fat_tree())
    texts = {
        "csv": fabric.plan,
        "json": lambda: subnet.fabcheck("topology", "--json").stdout,
        "ibnetdiscover": lambda: subnet.tool("ibnetdiscover"),
    }
    Path("plan").write_text(texts[plan]())
    report = subnet.topology("--cabling", "plan")
    assert (
        report["cabling"]["as_planned"] == (8 if plan == "csv" else 24) and not report["findings"]
    )

    one, other = fabric.between("leaf1", "spine1"), fabric.between("leaf2", "spine2")
    for end in [one[0], other[0], ("leaf4", 6)]:
        subnet.pull(end)
    found = [(one[0], other[1]), (other[0], one[1]), (("leaf3", 7), ("spine1", 5))]
    for ends in found:
        subnet.plug(*ends)
    subnet.sweep()
    report = subnet.topology("--cabling", "plan", status=1)
    assert problems(fabric, report) == [("miscabled", ends) for ends in [*found, None]]
    assert re.search("leaf4 (port )?6.*spine2 (port )?4.* missing", messages(report))


def test_it_changes_no_port_table_or_counter(start_subnet):
    subnet = start_subnet(fat_tree())
    subnet.count(("spine1", 2), SymbolErrorCounter=5)
    told = [subnet.tool(*words) for words in [["ibnetdiscover"], ["dump_fts"], ["ibqueryerrors"]]]
    subnet.topology("--routes")
    after = [subnet.tool(*words) for words in [["ibnetdiscover"], ["dump_fts"], ["ibqueryerrors"]]]
    assert [re.sub("generated on.*", "", each) for each in told] == [
        re.sub("generated on.*", "", each) for each in after
    ]


def test_routes_do_not_go_with_a_file(start_subnet):
    Path("saved").write_text(start_subnet(fat_tree()).tool("ibnetdiscover"))
    assert mentions(refusal("topology", "--from", "saved", "--routes"), "--routes", "--from")
    assert checked(fabcheck("topology", "--from", "saved", "--json").stdout)["links"]
