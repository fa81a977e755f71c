"""Each fault on the wire gets its cause, with the evidence, from the probes."""

import re
import shlex
import subprocess

import pytest
from harness import PASS, fabcheck, reports, run, verdicts

# The tests of the stock programs that have been seen to pass or hang on these faults.
STOCK = [
    {"test": "ibv_rc_pingpong", "count": 50},
    {"test": "ibv_ud_pingpong", "count": 50},
    {"test": "ucmatose", "count": 50},
    {"test": "rping", "count": 5},
]
BRIEF = {"timeout": "1s", "size": 1000}
LAB1, LAB2 = "lab1:rxe0:1", "lab2:rxe0:1"


def faulty(*faults):
    return ["--lab", *(f"--lab-fault={each}" for each in faults)]


def fresh_probes(result):
    return [probe["probe"] for probe in result["probes"] if not probe["reused"]]


@pytest.mark.parametrize(
    "text, cause, evidence, probes",
    [
        ("mtu=900", "path-mtu", "IP packets of up to 900 bytes cross", ["rdma"]),
        ("block-rdma", "rdma-blocked", "plain UDP crosses between", ["rdma", "ip"]),
        ("cut", "unreachable", "neither RDMA nor plain UDP crosses between", ["rdma", "ip"]),
    ],
)
def test_a_fault_that_stops_traffic_is_named_after_one_round_of_probes(
    text, cause, evidence, probes
):
    results = run(*STOCK, defaults=BRIEF, where=faulty(text), status=1)
    assert verdicts(results) == [("fail", cause)] * 4
    assert all(evidence in result["message"] for result in results)
    assert [fresh_probes(result) for result in results] == [probes, [], [], []]


@pytest.mark.slow
@pytest.mark.parametrize(
    "text, evidence",
    [
        ("block-rdma,from=lab2", f"plain UDP crosses from {LAB2} to {LAB1}, and RDMA does not"),
        ("mtu=700,to=lab2", f"up to 700 bytes cross from {LAB1} to {LAB2}"),
        ("cut,class=26", "those with DSCP 26 and SL 0 do not"),
    ],
)
def test_a_fault_of_one_direction_or_one_class_is_placed(text, evidence):
    (result,) = run(STOCK[2], defaults={**BRIEF, "dscp": 26}, where=faulty(text), status=1)
    assert evidence in result["message"]


def test_blocked_connection_management_fails_only_what_uses_it():
    tests = ["ucmatose", STOCK[0], "udaddy", {"test": "rstream", "count": 5}]
    results = run(*tests, defaults=BRIEF, where=faulty("block-cm"), status=1)
    assert verdicts(results) == [("fail", "cm-failed"), PASS] + [("fail", "cm-failed")] * 2
    assert [fresh_probes(result) for result in results] == [["rdma", "cm"], [], [], []]


def test_a_rewritten_class_fails_every_test_that_sets_one():
    tests = [*STOCK, {"test": "udpong", "count": 5, "api": ["rsocket", "socket"]}, "mckey"]
    results = run(*tests, defaults={"dscp": 26}, where=faulty("dscp,from=lab2"), status=1)
    assert verdicts(results) == [("fail", "tos-rewritten")] * 7
    assert {each["message"] for each in results} == {f"DSCP 26 from {LAB2} arrives at {LAB1} as 0"}


def test_a_class_may_be_remarked_on_purpose():
    entry = {"test": "ucmatose", "dscp": 26, "address_format": ["ip", "ipv6"]}
    entries = [{**entry, "expect": {"dscp": wanted}} for wanted in [10, 26]]
    results = run(*entries, "ucmatose", where=faulty("dscp=10"), status=1)
    assert verdicts(results) == [PASS] * 2 + [("fail", "tos-rewritten")] * 2 + [PASS]
    assert results[0]["probes"][0]["from_client"]["arrived_dscp"] == 10
    assert results[-1]["probes"] == []


def test_loss_that_rc_survives_is_a_warning_and_fails_under_max_retransmits():
    settings = {"count": 300, "size": 100, "ack_timeout": 14}
    survivors = [{**STOCK[0], **settings}, {**STOCK[2], **settings}]
    survivors.append({**STOCK[3], **settings, "count": 60})
    where = faulty("loss=2%,only=data")
    for result in run(*survivors, where=where):
        count = result["metrics"]["retransmits"]
        assert count > 0 and result["warnings"][0].startswith(f"it survived {count} retransmission")

    strict = [{**entry, "expect": {"max_retransmits": 0}} for entry in survivors]
    results = run(*strict, {**STOCK[1], "count": 300}, where=where, status=1)
    assert verdicts(results) == [("fail", "packet-loss")] * 4
    assert re.fullmatch(r"max_retransmits wants 0, and \d+ was measured", results[0]["message"])


def test_a_slow_path_is_a_timeout_and_no_loss():
    entry = {**STOCK[0], "ack_timeout": 10, "retry_count": 1}
    (result,) = run(entry, where=faulty("delay=400ms,only=rdma"), status=1)
    assert result["cause"] == "timeout" and "the path is slow" in result["message"]


def test_a_longer_ack_timeout_takes_longer_to_give_up():
    entry = {"test": "ibv_rc_pingpong", "ack_timeout": [12, 17], "retry_count": 3}
    quick, slow = run(entry, where=faulty("cut"), status=1)
    assert "after 3 retries, with an ACK timeout of 16.8 ms (4.096 us x 2^12)" in quick["message"]
    assert "after 3 retries, with an ACK timeout of 537 ms (4.096 us x 2^17)" in slow["message"]

    def own_time(result):
        probes = [probe["duration_ns"] for probe in result["probes"] if not probe["reused"]]
        return result["duration_ns"] - sum(probes)

    assert own_time(quick) < own_time(slow) >= 4 * (4096 << 17)


def test_receives_that_the_adapter_loses_are_receiver_not_ready(lab):
    deaf = lab.start_agent("lab1", lab.preloading("lost_receives"))
    where = lab.where(deaf, lab.agent["lab2"])
    results = run("rdma_client", STOCK[0], defaults={"rnr_retry": 1}, where=where, status=1)
    assert verdicts(results) == [("fail", "receiver-not-ready")] * 2


def test_an_isolation_test_passes_only_by_failing_for_its_cause():
    entry = {"test": "ibv_rc_pingpong", "ack_timeout": 10, "count": 5}
    entry["expect"] = {"cause": "rdma-blocked"}
    (apart,) = run(entry, where=faulty("block-rdma"))
    assert apart["expected_failure"]["cause"] == "rdma-blocked"
    for fault, cause, part in [
        ("none", "below-threshold", "the case passed"),
        ("block-rdma,from=lab1", "below-threshold", "some traffic crosses"),
        ("corrupt", "data-corruption", "expect wants rdma-blocked"),
    ]:
        (result,) = run(entry, where=faulty(fault), status=1)
        assert result["cause"] == cause and part in result["message"]


def test_the_bounds_on_the_ports_are_judged():
    bounds = [{"min_mtu": 1024, "max_link_errors": 0, "max_retransmits": 0}, {"min_mtu": 4096}]
    # A guest that is held up for longer than the ACK timeout has retransmissions.
    entries = [{"test": "ucmatose", "ack_timeout": 21, "expect": each} for each in bounds]
    kept, missed = run(*entries, status=1)
    assert verdicts([kept, missed]) == [PASS, ("fail", "below-threshold")]
    assert missed["message"] == "min_mtu wants 4096, and 1024 was measured"


@pytest.mark.slow
@pytest.mark.parametrize("text", ["corrupt=20%,seed=5", "dscp=8", "mtu=900"])
def test_the_reproduce_command_repeats_the_failure(text):
    entry = {"name": "it's [odd]", "test": "ucmatose", "connections": [1, 2], "dscp": 26}
    first = run(entry, defaults=BRIEF, where=faulty(text), status=1)[0]
    fabcheck(*shlex.split(first["reproduce"])[1:], status=1)
    (again,) = reports()["results"]
    assert (again["id"], again["cause"]) == (first["id"], first["cause"])


def test_wireshark_reads_the_capture_and_finds_the_faults_in_it():
    where = [*faulty("dscp=10,from=lab2"), "--lab-pcap", "wire.pcapng"]
    run({"test": "ibv_rc_pingpong", "count": 7, "size": 64, "dscp": 26}, where=where, status=1)
    send_only = "infiniband.bth.opcode == 4"
    fields = ["-e", "ip.src", "-e", "ip.dsfield.dscp", "-e", "frame.comment"]
    command = ["tshark", "-n", "-r", "wire.pcapng", "-Y", send_only, "-T", "fields", *fields]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    rows = [line.split("\t") for line in lines]
    assert len(rows) >= 14
    assert {(source, dscp, bool(comment)) for source, dscp, comment in rows} == {
        ("198.18.0.1", "26", False),
        ("198.18.0.2", "10", True),
    }
