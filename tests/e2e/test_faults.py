"""The three tests on a faulty wire."""

import re

import pytest
from harness import fabcheck, reports, run, scenario, verdicts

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
        wanted, got = re.search(
            r"offset \d+ expected (0x..) and got (0x..)", result["message"]
        ).groups()
        assert bin(int(wanted, 16) ^ int(got, 16)).count("1") == 1


def test_the_adapter_itself_accepts_the_corrupted_frames(fault):
    fault("corrupt")
    entry = {"test": "ucmatose", "address_format": ["ip", "ipv6"], "verify": "off"}
    assert verdicts(run(entry)) == [("pass", None)] * 2


def test_rare_corruption_is_found_past_the_first_message(fault):
    fault("corrupt=2%")
    results = run("ucmatose", "ibv_rc_pingpong", defaults={"count": 500, "size": 8}, status=1)
    assert verdicts(results) == [("fail", "data-corruption")] * 2
    assert "message 1 on" not in results[0]["message"]


def test_a_cut_link_fails_every_test_and_the_next_run_passes(fault):
    fault("cut")
    results = run(*THREE, defaults={"timeout": "1s"}, status=1)
    assert [result["status"] for result in results] == ["fail"] * 3
    assert all("waiting for" in result["message"] for result in results)
    fault("none")
    assert verdicts(run(*THREE)) == [("pass", None)] * 3


@pytest.mark.parametrize(
    "settings, cause, part",
    [
        ({"retry_count": 1, "timeout": "60s"}, "unknown", "retry counter exceeded"),
        ({"ack_timeout": 0, "timeout": "2s"}, "timeout", "no progress for 2 s while waiting for"),
        ({"ack_timeout": 0, "timeout": "2s", "events": True}, "timeout", "no progress for 2 s"),
    ],
)
def test_a_link_that_is_cut_under_traffic_ends_the_case(
    fault, background, await_traffic, settings, cause, part
):
    running = background(
        "run", scenario({"test": "ibv_rc_pingpong", "count": 10**6, **settings}), "--lab"
    )
    await_traffic()
    fault("cut")
    assert running.wait() == 1
    (result,) = reports()["results"]
    assert result["cause"] == cause and part in result["message"]
    assert result["metrics"]["messages"] > 0 and result["metrics"]["lost"] is None


def test_a_mistyped_fault_changes_nothing():
    assert "no guest 'lab9'" in fabcheck("lab", "fault", "cut", "cut,to=lab9", status=2).stderr
    assert verdicts(run("rdma_client")) == [("pass", None)]
