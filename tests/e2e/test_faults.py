"""The tests on a faulty wire."""

import re

import pytest
from harness import fabcheck, mentions, refusal, reports, run, scenario, verdicts

THREE = ["rdma_client", "ucmatose", {"test": "ibv_rc_pingpong", "count": 5}]


@pytest.mark.parametrize(
    "sender, receiver", [("lab1", "lab2:rxe0:1 (client)"), ("lab2", "lab1:rxe0:1 (server)")]
)
def test_corruption_under_a_valid_crc_fails_every_test_in_either_direction(fault, sender, receiver):
    fault(f"corrupt,from={sender}")
    results = run(*THREE, status=1)
    assert verdicts(results) == [("fail", "data-corruption")] * 3
    for result in results:
        assert result["message"].startswith(receiver)
        wanted, got = re.findall(r"\b0x\w\w\b", result["message"])
        assert bin(int(wanted, 16) ^ int(got, 16)).count("1") == 1


def test_corruption_fails_every_test_that_carries_rdma_data():
    fabcheck("run", "man-pages", "--lab", "--lab-fault", "corrupt", status=1)
    for result in reports()["results"]:
        if result["status"] != "skip":
            spared = result["path"] == "kernel" or result["test"] == "cmtime"
            assert result["cause"] == (None if spared else "data-corruption"), result["id"]


def test_corruption_is_found_in_the_data_itself_and_not_only_in_control_messages():
    """Each of these begins with control messages, which a rare fault mostly spares."""
    tests = ["rping", "rstream", "riostream"]
    where = ["--lab", "--lab-fault", "corrupt=3%"]
    results = run(*tests, defaults={"size": "32k", "count": 10}, where=where, status=1)
    assert verdicts(results) == [("fail", "data-corruption")] * 3
    assert all(mentions(result["message"], 32768) for result in results)


LOSSY = [
    {"test": "ibv_uc_pingpong", "size": 1000},
    "ibv_ud_pingpong",
    "udaddy",
    "mckey",
    {"test": "udpong", "echo": [False, True]},
]


def test_loss_is_counted_exactly_and_judged_by_max_loss():
    where = ["--lab", "--lab-fault", "loss=8%,only=data"]
    strict = run(*LOSSY, defaults={"count": 60}, where=where, status=1)
    assert verdicts(strict) == [("fail", "packet-loss")] * 6
    for result in run(*LOSSY, defaults={"count": 60, "expect": {"max_loss": "40%"}}, where=where):
        metrics = result["metrics"]
        assert metrics["lost"] > 0 and metrics["bytes_verified"] == metrics["bytes"]
        if result["test"] == "udaddy":
            assert metrics["messages"] + metrics["lost"] == 120
        if result["test"] == "mckey" or result["params"].get("echo") is False:
            assert metrics["messages"] + metrics["lost"] == 60


def test_a_message_that_is_only_slow_is_neither_lost_nor_timed_against_a_later_one():
    defaults = {"count": 6, "expect": {"max_loss": "100%"}}
    where = ["--lab", "--lab-fault", "delay=200ms,only=data"]
    results = run(*LOSSY, defaults=defaults, where=where)
    assert [result["metrics"]["lost"] for result in results] == [0] * 6
    fastest = [result["metrics"].get("latency_min_ns") for result in results]
    assert [time >= 200e6 for time in fastest if time is not None] == [True] * 3


def test_a_duplicated_datagram_is_wrong_data_and_a_late_one_is_not():
    datagrams, defaults = LOSSY[1:], {"count": 30}
    doubled = run(*datagrams, defaults=defaults, where=["--lab", "--lab-fault=duplicate"], status=1)
    assert verdicts(doubled) == [("fail", "data-corruption")] * 5
    late = run(*datagrams, defaults=defaults, where=["--lab", "--lab-fault=reorder=30%"])
    assert [result["metrics"]["lost"] for result in late] == [0] * 5


def test_the_adapter_itself_accepts_the_corrupted_frames(fault):
    fault("corrupt")
    entry = {"test": "ucmatose", "address_format": ["ip", "ipv6"], "verify": "off"}
    assert verdicts(run(entry)) == [("pass", None)] * 2


def test_rare_corruption_is_found_past_the_first_message(fault):
    fault("corrupt=2%")
    results = run("ucmatose", "ibv_rc_pingpong", defaults={"count": 500, "size": 8}, status=1)
    assert verdicts(results) == [("fail", "data-corruption")] * 2
    assert int(re.search(r"message (\d+)", results[0]["message"])[1]) > 1


def test_a_cut_link_fails_every_test_and_the_next_run_passes(fault):
    fault("cut")
    results = run(*THREE, defaults={"timeout": "1s"}, status=1)
    assert verdicts(results) == [("fail", "unreachable")] * 3
    fault("none")
    assert verdicts(run(*THREE)) == [("pass", None)] * 3


@pytest.mark.parametrize(
    "settings, datum",
    [
        ({"retry_count": 1, "timeout": "60s"}, "retry counter exceeded"),
        ({"ack_timeout": 0, "timeout": "2s"}, "2 s"),
        ({"ack_timeout": 0, "timeout": "2s", "events": True}, "2 s"),
    ],
)
def test_a_link_that_is_cut_under_traffic_ends_the_case(
    fault, background, await_traffic, settings, datum
):
    running = background(
        "run", scenario({"test": "ibv_rc_pingpong", "count": 10**6, **settings}), "--lab"
    )
    await_traffic()
    fault("cut")
    assert running.wait() == 1
    (result,) = reports()["results"]
    assert result["cause"] == "unreachable" and mentions(result["message"], datum)
    assert result["metrics"]["messages"] > 0 and result["metrics"]["lost"] is None


def test_a_path_that_dies_under_a_duration_fails_whatever_loss_is_allowed(
    fault, background, await_traffic
):
    entry = {"test": "ib_send_bw", "transport": "ud", "size": 1000, "rx_depth": 16}
    # The fault must come within the duration, and the credits must survive a busy host.
    entry |= {"duration": "10s", "ack_timeout": 19, "expect": {"max_loss": "99%"}}
    running = background("run", scenario(entry), "--lab")
    await_traffic()
    fault("mtu=600")
    assert running.wait() == 1
    (result,) = reports()["results"]
    assert result["cause"] == "path-mtu" and mentions(result["message"], "connection 1")
    assert result["metrics"]["messages"] > 0


def test_a_mistyped_fault_changes_nothing():
    assert mentions(refusal("lab", "fault", "cut", "cut,to=lab9"), "lab9")
    assert verdicts(run("rdma_client")) == [("pass", None)]
