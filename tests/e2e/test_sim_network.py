"""The simulator's healthy network: its counts, how flows share it, and the paths that they take."""

import pytest
from harness import PASS, reports
from pytest import approx
from sim import WRITE, World, between, pairs, speed, two_leaves

SHIPPED = ["smoke", "man-pages", "qos", "ack-timeouts", "burn-in"]


def speeds(run):
    return [speed(result) for result in sorted(run.results, key=lambda result: result["id"])]


@pytest.mark.parametrize("name", SHIPPED)
def test_a_healthy_world_passes_each_shipped_scenario(name):
    run = World(hosts=2).run_scenario(name, "--strict")
    assert set(run.verdicts) == {PASS} and not any(each["warnings"] for each in run.results)


def test_infiniband_passes_and_its_reports_are_valid():
    run = World(hosts=2, ports={"fabric": "infiniband"}).run_scenario("smoke")
    assert set(run.verdicts) == {PASS} and reports() == run.report


def test_a_result_has_the_counts_settings_and_counters_of_its_case():
    entry = {"test": "ibv_rc_pingpong", "count": 7, "size": "8k", "dscp": 26, "ack_timeout": 12}
    (result,) = World(hosts=2).run(entry).results
    metrics, server = result["metrics"], result["endpoints"][0]
    assert (metrics["messages"], metrics["bytes_verified"]) == (14, 14 * 8192)
    assert (server["applied"]["tos"], server["applied"]["ack_timeout"]) == (104, 12)
    assert server["counters"]["port_xmit_packets"] == 7 * 2 + 7
    assert result["probes"][0]["from_server"]["arrived_dscp"] == 26


def test_a_counter_that_a_port_lacks_is_unknown():
    (result,) = World(hosts=2, ports={"counters": ["sent_pkts"]}).run(WRITE).results
    assert list(result["endpoints"][0]["counters"]) == ["sent_pkts"]
    assert result["metrics"]["link_errors"] is result["metrics"]["retransmits"] is None


def test_a_pair_runs_at_its_slower_port_in_each_direction():
    hosts = [
        {"name": "a", "ports": [{"device": "d0"}]},
        {"name": "b", "ports": [{"device": "d0", "rate": "100Gb/s"}]},
    ]
    run = World(hosts=hosts).run({**WRITE, "bidirectional": [False, True]})
    assert speeds(run) == approx([100, 200])
    assert [result["duration_ns"] for result in run.results] == approx([1e9] * 2, 0.1)


def test_a_count_takes_the_time_that_its_bytes_need():
    entry = {"test": "ib_write_bw", "size": "1MiB", "count": 10_000}
    (result,) = World(hosts=2, ports={"rate": "1Gb/s"}).run(entry).results
    assert speed(result) == approx(1)
    assert result["duration_ns"] == approx(2**20 * 10_000 * 8 / 0.9804, 0.001)


def test_a_small_window_is_bound_by_the_round_trip():
    latency, one = World(hosts=2).run("ib_read_lat", {**WRITE, "tx_depth": 1, "size": 2}).results
    assert one["metrics"]["messages_per_s"] == approx(
        1e9 / latency["metrics"]["latency_p50_ns"], 0.01
    )


def test_an_incast_shares_the_servers_cable():
    assert speeds(World(hosts=5).run({**WRITE, "pairs": "incast"})) == approx([100] * 4)


def test_what_one_flow_cannot_use_goes_to_the_others():
    world = World({"fault": "slow", "rate": "40Gb/s", "host": "h2"})
    assert speeds(world.run({**WRITE, "pairs": "incast"})) == approx([40, 180, 180])


def test_a_flow_that_ends_leaves_its_share_to_the_others():
    world = World({"fault": "slow", "rate": "300Gb/s", "host": "h2"}, hosts=3)
    late = {"fault": "slow", "rate": "100Gb/s", "host": "h3", "for": "1s"}
    entry = {"test": "ib_write_bw", "pairs": "incast", "size": "1MiB", "count": 35_000}
    assert speeds(world.run(entry)) == approx([200, 200])
    # h2 ends after a second, in which h3 has sent a third. The rest then takes it half a second.
    assert speeds(World(late, hosts=3).run(entry)) == approx([300, 200], 0.02)


def test_ports_share_their_pcie_uplink():
    world = World(hosts=2, rails=3, pcie=[{"device": "d[0-1]", "rate": "500Gb/s"}])
    assert speeds(world.run(WRITE)) == approx([250, 250, 400])
    assert speeds(world.run(WRITE, options=["--device", "d0"])) == approx([400])


def test_only_pairs_of_two_leaves_share_the_uplinks():
    world = two_leaves(uplinks={"rate": "200Gb/s"})
    assert speeds(world.run({**WRITE, "pairs": "bisection"})) == approx([100, 100])
    assert speeds(world.run({**WRITE, "pairs": between("h1+h2", "h3+h4")})) == approx([400, 400])


def test_a_way_over_a_spine_is_longer():
    entry = {"test": "ib_send_lat", "pairs": between("h1+h2", "h1+h3")}
    near, far = (each["metrics"]["latency_p50_ns"] for each in two_leaves().run(entry).results)
    assert far - near == approx(600, abs=2)


@pytest.mark.parametrize("layout", [{"spines": 4}, {"spines": 2, "count": 2}])
def test_ecmp_keeps_a_flow_on_one_cable_and_spreads_many(layout):
    uplinks = {"rate": "50Gb/s", "count": layout.get("count", 1)}
    world = two_leaves(hosts=2, spines=layout["spines"], uplinks=uplinks)
    assert speeds(world.run({**WRITE, "connections": [1, 64]})) == approx([50, 200])


def test_a_bad_uplink_of_four_meets_a_quarter_of_the_flows():
    world = two_leaves({"fault": "corrupting", "link": "leaf1-spine3"}, hosts=2, spines=4)
    run = world.run({**WRITE, "repeat": 200}, status=1)
    assert 30 <= len(run.failed) <= 70


def test_a_route_may_cross_three_tiers_and_none_leads_to_a_leaf_without_uplinks():
    cables = [{"from": f"h{n}", "to": f"leaf{n}"} for n in [1, 2, 3]]
    cables += [{"from": f"leaf{n}", "to": f"spine{n}"} for n in [1, 2]]
    cables += [{"from": "spine*", "to": "core", "rate": "25Gb/s"}]
    world = World(hosts=3, switches="leaf[1-3],spine[1-2],core", cables=cables)
    run = world.run({**WRITE, "pairs": between("h1+h2", "h1+h3")}, status=1)
    assert speed(run.results[0]) == approx(25) and pairs(run.failed) == ["h1:d0+h3:d0"]
    assert run.failed[0]["cause"] == "unreachable"


def test_a_seed_gives_the_same_run_and_another_seed_another():
    def run(seed, world_seed=0):
        lossy = {"fault": "lossy", "one_in": 10**6}
        world = two_leaves(lossy, spines=2, jitter="2%", seed=world_seed)
        return world.run({**WRITE, "pairs": "all", "connections": 2}, seed=seed)

    first = run(1)
    assert run(1).results == first.results
    assert speeds(run(2)) != speeds(first) != speeds(run(1, world_seed=2))


def test_jitter_slows_each_case_by_its_share_at_most():
    measured = speeds(World(hosts=2, jitter="10%").run({**WRITE, "repeat": 40}))
    assert 360 <= min(measured) < 370 and 390 < max(measured) <= 400
