"""Reliable connections on a healthy wire, judged by the guests' own counters."""

import json

from harness import applied, check_proof, fabcheck, guest, mentions, reports, run, verdicts

MTU = 1024


def packets_received(name):
    return int(guest(name, "cat /sys/class/infiniband/rxe0/ports/1/hw_counters/rcvd_pkts"))


def test_smoke_passes_and_its_traffic_crosses_the_wire():
    before = packets_received("lab2")
    fabcheck("run", "smoke", "--lab")
    report = reports()
    assert report["complete"] and [host["name"] for host in report["hosts"]] == ["lab1", "lab2"]
    assert len(report["results"]) == 13
    for result in report["results"]:
        check_proof(result)
        assert [(end["role"], end["host"]) for end in result["endpoints"]] == [
            ("server", "lab1"),
            ("client", "lab2"),
        ]
    carried = sum(result["metrics"]["bytes"] for result in report["results"]) // 2
    assert packets_received("lab2") - before >= carried // MTU


def test_cm_settings_are_applied_on_both_ends():
    settings = {"tos": 0x68, "ack_timeout": 16, "retry_count": 3, "rnr_retry": 2}
    for result in run("rdma_client", {"test": "ucmatose", "connections": 3}, defaults=settings):
        check_proof(result)
        for setting, value in settings.items():
            assert applied(result, setting) == [value, value]


def test_ucmatose_in_every_address_format_and_port_space():
    results = run(
        {"test": "ucmatose", "address_format": ["name", "ip", "ipv6"], "port_space": ["tcp", "ib"]},
        {"test": "ucmatose", "port": 7471, "repeat": 2},
    )
    for result in results:
        check_proof(result)
    assert [applied(result, "gid_index")[0] for result in results[:6]] == [1, 1, 1, 1, 2, 2]


def test_ucmatose_past_one_window_and_one_batch_of_connections():
    for result in run(
        {"test": "ucmatose", "count": 1030, "size": 1},
        {"test": "ucmatose", "connections": 40, "count": 2, "migrate": True},
        {"test": "ucmatose", "count": 1, "size": "300k"},
    ):
        check_proof(result)


def test_pingpong_settings_are_applied_and_a_small_mtu_makes_more_packets():
    settings = {"mtu": 256, "gid_index": 2, "rx_depth": 1, "tos": 40, "ack_timeout": 18}
    results = run(
        {
            "test": "ibv_rc_pingpong",
            "count": 5,
            "pkey": 0xFFFF,
            "sl": 3,
            "events": [False, True],
            **settings,
        }
    )
    for result in results:
        check_proof(result)
        for setting, value in settings.items():
            assert applied(result, setting) == [value, value]
        assert applied(result, "sl") == [None, None], "soft-RoCE does not keep the SL"
        assert not result["warnings"]


def test_pingpong_times_are_consistent_and_judged():
    entry = {"test": "ibv_rc_pingpong", "count": 30, "size": 33, "rx_depth": 7}
    easy = {"min_bandwidth": "1b/s", "max_latency_p99": "1h"}
    hard = {"min_bandwidth": "99%", "max_latency_p50": "1ns"}
    good, slow = run({**entry, "expect": easy}, {**entry, "expect": hard}, status=1)
    check_proof(good)
    metrics = good["metrics"]
    ladder = [metrics[f"latency_{name}_ns"] for name in ["min", "p50", "p99", "p999", "max"]]
    assert 0 < ladder[0] and ladder == sorted(ladder)
    round_trip = 8 * 33 * 1e9 / metrics["bandwidth_bps"]
    assert 2 * ladder[0] <= round_trip <= 2.01 * ladder[-1]
    assert 30 * round_trip < good["duration_ns"]
    assert verdicts([slow]) == [("fail", "below-threshold")]
    assert mentions(slow["message"], "min_bandwidth", "max_latency_p50", "1 ns")


def test_a_result_says_how_much_was_compared():
    results = run({"test": "ucmatose", "size": 1000, "verify": ["sample", "off"]})
    assert [result["metrics"]["bytes_verified"] for result in results] == [20 * 128, 0]


def test_loopback_pairs_each_port_with_itself():
    results = run(
        "rdma_client", "ucmatose", "ibv_rc_pingpong", defaults={"pairs": "loopback", "count": 3}
    )
    assert verdicts(results) == [("pass", None)] * 6
    assert {result["path"] for result in results} == {"loopback"}
    assert {result["id"].split("/")[-1] for result in results} == {
        "lab1:rxe0:1+lab1:rxe0:1",
        "lab2:rxe0:1+lab2:rxe0:1",
    }


def test_local_runs_both_sides_on_one_machine():
    run_there = "fabcheck run --local -- ucmatose -c 2 >shown"
    (result,) = json.loads(guest("lab1", f"{run_there}; cat */results.json"))["results"]
    assert result["id"] == "command/ucmatose[connections=2]/lab1:rxe0:1+lab1:rxe0:1"
    assert (result["status"], result["path"]) == ("pass", "loopback")
    assert mentions(guest("lab1", "cat shown"), "PASS", result["id"], "loopback")


def test_what_the_device_cannot_do_is_a_skip_and_alone_no_success():
    entry = {"test": "ucmatose", "address_format": "gid"}
    assert verdicts(run(entry, status=3)) == [("skip", "unsupported")]
    assert verdicts(run({**entry, "required": True}, status=1)) == [("fail", "unsupported")]


def test_plan_shows_the_rail_and_the_round():
    shown = fabcheck("plan", "smoke", "--lab").stdout
    assert mentions(shown, "lab1:rxe0:1+lab2:rxe0:1") and mentions(shown.splitlines()[-1], 13)
