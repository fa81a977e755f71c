"""The simulator's faults: each kind, place and schedule, and the score of a verdict."""

import pytest
from harness import PASS
from pytest import approx
from sim import WRITE, World, between, pairs, speed, two_leaves
from sim_score import RIGHT, Score, score

VERIFIED = {**WRITE, "verify": "all"}
# By verbs, as datagrams, through rdma_cm, and by the kernel's TCP.
KINDS = [
    {"test": "ibv_rc_pingpong", "size": 2000},
    {"test": "ibv_ud_pingpong", "size": 2000},
    {"test": "ucmatose", "size": 2000},
    {"test": "rstream", "api": "socket", "size": 2000},
]


def causes(run):
    return [result["cause"] for result in run.results]


def own_time(result):
    return (result["duration_ns"] - sum(probe["duration_ns"] for probe in result["probes"])) / 1e9


@pytest.mark.parametrize(
    "fault, expected",
    [
        ({"fault": "dead"}, ["unreachable"] * 4),
        ({"fault": "dead", "from": "h2"}, ["unreachable"] * 4),
        ({"fault": "dead", "only": "rdma"}, ["rdma-blocked"] * 3 + [None]),
        ({"fault": "dead", "only": "cm"}, [None, None, "cm-failed", None]),
        ({"fault": "corrupting"}, ["data-corruption"] * 3 + [None]),
        ({"fault": "small-mtu", "mtu": 1500}, ["path-mtu"] * 4),
        ({"fault": "lossy", "share": "1%"}, [None, "packet-loss", None, None]),
        ({"fault": "down", "port": "h2:d0"}, ["port-down"] * 4),
    ],
)
def test_each_kind_gets_its_cause(fault, expected):
    assert causes(World(fault, hosts=2).run(*KINDS, status=1)) == expected


def test_the_probe_finds_the_small_mtu():
    world = World({"fault": "small-mtu", "mtu": 1500, "to": "h1"}, hosts=2)
    run = world.run({**WRITE, "size": [1000, 2000]}, status=1)
    probe = run.results[1]["probes"][0]
    assert causes(run) == [None, "path-mtu"] and "limit_bytes" not in probe["from_server"]
    assert probe["from_client"]["limit_bytes"] + probe["from_client"]["overhead_bytes"] == 1500


def test_a_class_may_be_dead_or_remarked():
    faults = [{"fault": "dead", "class": 26}, {"fault": "remarking", "class": 24, "dscp": 10}]
    run = World(*faults, hosts=2).run({**WRITE, "dscp": [0, 24, 26]}, status=1)
    assert causes(run) == [None, "tos-rewritten", "rdma-blocked"]
    assert run.results[1]["probes"][0]["from_client"]["arrived_dscp"] == 10


def test_a_delay_is_latency_until_it_outlasts_the_retries():
    world = World({"fault": "delaying", "delay": "400ms"}, hosts=2)
    run = world.run({"test": "ibv_rc_pingpong", "count": 3, "ack_timeout": [18, 10]}, status=1)
    assert causes(run) == [None, "timeout"]
    assert run.results[0]["metrics"]["latency_p50_ns"] == approx(400e6, 0.001)


def test_a_sender_gives_up_after_its_retries_or_else_at_the_timeout():
    entry = {"test": "ibv_rc_pingpong", "retry_count": 3, "timeout": "20s"}
    entries = [{**entry, "ack_timeout": each} for each in [17, 19, 0]]
    world = World({"fault": "dead"}, hosts=2)
    results = [world.run(each, status=1).results[0] for each in entries]
    assert list(map(own_time, results)) == approx([4 * 0.537, 4 * 2.147, 20], abs=0.05)
    assert results[0]["metrics"]["retransmits"] >= 4


def test_loss_is_counted_where_nothing_is_sent_again_and_costs_speed_elsewhere():
    world = World({"fault": "lossy", "share": "1%", "from": "h2"}, hosts=2)
    entry = {"test": "ib_send_bw", "size": 4096, "count": 100_000}
    lossy, reliable = world.run({**entry, "transport": ["ud", "rc"]}, status=1).results
    assert lossy["metrics"]["lost"] == approx(1000, 0.15)
    assert lossy["metrics"]["lost"] + lossy["metrics"]["messages"] == 100_000
    assert reliable["metrics"]["retransmits"] == approx(1000, 0.15) and speed(reliable) < 100
    assert (reliable["status"], reliable["metrics"]["messages"]) == ("pass", 100_000)


def test_heavy_loss_breaks_a_reliable_connection():
    world = World({"fault": "lossy", "share": "30%"}, hosts=2)
    assert causes(world.run("ib_write_bw", status=1)) == ["packet-loss"]


def test_only_the_port_at_the_end_of_a_bad_cable_counts_its_errors():
    world = World(
        {"fault": "lossy", "one_in": 10**6, "crc_errors": True, "port": "h1:d0"}, hosts=2
    )
    (result,) = world.run(WRITE).results
    server, client = (end["counters"]["rx_crc_errors"] for end in result["endpoints"])
    assert server > 0 and client == 0


def test_a_sample_misses_rare_corruption_and_the_truth_knows():
    world = World({"fault": "corrupting", "one_in": 10**6}, hosts=2)
    assert score(world.run(WRITE)) == Score(false_pass=True, healthy_confirmed=[], missed=[0])
    assert score(world.run(VERIFIED, status=1)) == RIGHT


def test_corruption_against_the_data_is_found_only_in_the_receivers_grants_of_room():
    world = World({"fault": "corrupting", "from": "h1"}, hosts=2)
    assert causes(world.run(WRITE, VERIFIED, status=1)) == [None, "data-corruption"]


def test_a_fault_too_rare_to_strike_is_not_missed():
    run = World({"fault": "corrupting", "one_in": 10**15}, hosts=2).run(VERIFIED)
    assert not run.truth["faults"][0]["struck"] and score(run) == RIGHT


def test_the_score_tells_of_a_healthy_port_that_is_confirmed():
    run = World({"fault": "dead", "port": "h3:d0"}).run({**WRITE, "pairs": "all"}, status=1)
    assert score(run) == RIGHT
    run.report["suspects"][0]["host"] = "h2"
    assert score(run) == Score(false_pass=False, healthy_confirmed=["h2:d0"], missed=[0])


# Data goes from the client, which is second, to the server. h1 and h2 are on leaf1.
WAYS = ["h1+h2", "h2+h1", "h1+h3", "h3+h1", "h3+h4"]


@pytest.mark.parametrize(
    "place, hit",
    [
        ({}, WAYS),
        ({"port": "h2:d0"}, ["h1+h2", "h2+h1"]),
        ({"host": "h3"}, ["h1+h3", "h3+h1", "h3+h4"]),
        ({"from": "h1:d0"}, ["h2+h1", "h3+h1"]),
        ({"to": "h1"}, ["h1+h2", "h1+h3"]),
        ({"from": "h[3-4]", "to": "h[1-2]"}, ["h1+h3"]),
        ({"switch": "spine1"}, ["h1+h3", "h3+h1"]),
        ({"switch": "leaf2"}, ["h1+h3", "h3+h1", "h3+h4"]),
        ({"link": "leaf1-spine1"}, ["h1+h3", "h3+h1"]),
        ({"link": "leaf1-spine1", "from": "leaf1"}, ["h3+h1"]),
        ({"from": "spine1", "to": "leaf1"}, ["h1+h3"]),
    ],
)
def test_a_fault_meets_the_flows_that_cross_its_place(place, hit):
    faults = [{"fault": "corrupting", **place}, {"fault": "slow", "rate": "1Gb/s", **place}]
    expected = sorted(way.replace("+", ":d0+") + ":d0" for way in hit)
    entry = {**WRITE, "pairs": between(*WAYS)}
    assert pairs(two_leaves(faults[0]).run(entry, status=1).failed) == expected
    assert pairs(each for each in two_leaves(faults[1]).run(entry).results if speed(each) < 2) == (
        expected
    )


def test_a_shared_queue_is_one_for_all_flows():
    slow = {"fault": "slow", "rate": "100Gb/s"}
    assert list(map(speed, World(slow).run(WRITE).results)) == approx([100, 100])
    assert list(map(speed, World({**slow, "shared": True}).run(WRITE).results)) == approx([50, 50])


def test_a_fault_lasts_for_a_while_or_comes_again():
    entry = {**WRITE, "duration": "10s", "repeat": 4}
    fault = {"fault": "slow", "rate": "200Gb/s", "start": "12s", "for": "5s"}
    once = World(fault, hosts=2).run(entry)
    assert list(map(speed, once.results)) == approx([400, 300, 400, 400])
    again = World({**fault, "every": "20s"}, hosts=2).run(entry)
    assert list(map(speed, again.results)) == approx([400, 300, 400, 300])


def test_a_connection_survives_a_break_that_is_shorter_than_its_retries():
    world = World({"fault": "dead", "start": "2s", "for": "1s"}, hosts=2)
    entry = {**WRITE, "duration": "5s"}
    (result,) = world.run({**entry, "ack_timeout": 17}).results
    assert speed(result) == approx(320) and result["metrics"]["retransmits"] == 2
    (result,) = world.run(entry, status=1).results
    assert result["metrics"]["messages"] > 0 and own_time(result) == approx(2.47, 0.01)


def test_a_port_that_goes_down_fails_its_case_and_counts_that():
    world = World({"fault": "down", "port": "h2:d0", "start": "1.5s", "for": "1ms"}, hosts=2)
    run = world.run({**WRITE, "repeat": 3}, status=1)
    assert causes(run) == [None, "port-down", None]
    assert run.results[1]["endpoints"][1]["counters"]["carrier_down_count"] == 1


@pytest.mark.parametrize("kind, noticed", [("agent-killed", 2), ("agent-silent", 12)])
def test_a_lost_agent_is_noticed_at_once_or_by_its_silence(kind, noticed):
    world = World({"fault": kind, "host": "h2", "start": "2s"}, hosts=2)
    (result,) = world.run({**WRITE, "duration": "1m"}, status=3).results
    assert result["cause"] == "agent-lost" and own_time(result) == approx(noticed, abs=1.1)


def test_wait_outlasts_an_agent_that_starts_late():
    world = World({"fault": "agent-killed", "host": "h2", "for": "1m"}, hosts=2)
    assert causes(world.run(WRITE, options=["--wait", "30s"], status=3)) == ["agent-unreachable"]
    assert world.run(WRITE, options=["--wait", "2m"]).verdicts == [PASS]


def test_a_side_waits_beyond_its_timeout_while_another_pair_connects():
    world = World({"fault": "dead", "only": "cm", "host": "h4"})
    run = world.run({"test": "ucmatose", "timeout": "1m"}, status=1)
    assert sorted(run.verdicts) == [("fail", "cm-failed"), PASS]
    assert all(result["duration_ns"] > 60e9 for result in run.results)
