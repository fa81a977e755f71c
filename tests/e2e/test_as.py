"""`fabcheck as` without RDMA: its command line, and the stock udpong on the kernel's loopback."""

import os
import socket
import subprocess

import pytest
from harness import PASS, TIMEOUT, fabcheck, mentions, refusal, reports, verdicts, warns


@pytest.fixture
def udpong():
    """Its command line, on a free port."""
    with socket.socket(type=socket.SOCK_DGRAM) as free:
        free.bind(("127.0.0.1", 0))
        return ["udpong", "-T", "s", "-T", "b", "-p", str(free.getsockname()[1])]


@pytest.mark.parametrize(
    "words, data",
    [
        ("rstream", "rstream rdma_client rdma_server"),
        ("ucmatos", "ucmatos ucmatose"),
        ("rping -C 3", "-s -c"),
        ("rping -c", "-s -c -a"),
        ("rping -s -S 22", "23 65535"),
        ("rping -s -P", "-P"),
        ("ibv_rc_pingpong -p 0", "-p 1 65535"),
        ("ibv_srq_pingpong -q 256", "255"),
        ("ucmatose -f gid", "-f -b"),
        ("ucmatose -f gid -s 127.0.0.1", "127.0.0.1"),
        ("--set verify=all ucmatose", "verify timeout dscp"),
        ("--set max_loss=0 udpong", "udpong -C"),
        ("--set max_latency_p99=1us ibv_rc_pingpong", "client"),
        ("ucmatose --wait 2s", "ucmatose --wait"),
        ("--wait 5x ucmatose", "--wait 5x"),
    ],
)
def test_a_mistake_is_told_before_anything_is_written(words, data):
    assert mentions(refusal("as", *words.split()), *data.split()) and not os.listdir()


def test_the_sweep_passes_opposite_the_stock_server(udpong):
    with subprocess.Popen([*udpong, "-b", "127.0.0.1"], stdout=subprocess.DEVNULL) as server:
        try:
            fabcheck("as", "--wait", "1m", *udpong, "-s", "127.0.0.1")
        finally:
            server.kill()
    assert verdicts(reports()["results"]) == [PASS] * 18


@pytest.mark.parametrize(
    "own, theirs, cause",
    [("", "-C 70 -T e", None), ("-C 70", "-C 70", None), ("-C 80", "-C 70", "packet-loss")],
)
def test_a_server_judges_the_count_only_if_it_is_told_it(udpong, background, own, theirs, cause):
    server = background("as", *udpong, "-b", "127.0.0.1", *own.split())
    assert mentions(server.line(), "1 min")
    subprocess.run([*udpong, "-s", "127.0.0.1", *theirs.split()], check=True, timeout=TIMEOUT)
    assert server.wait() == bool(cause)
    (result,) = reports()["results"]
    assert result["cause"] == cause
    assert result["metrics"]["lost"] == (int(own[3:]) - 70 if own else None)
    assert bool(own) != warns(result, "-C")


def test_a_server_that_is_told_the_size_takes_no_other(udpong, background):
    server = background("as", *udpong, "-b", "127.0.0.1", "-S", 100)
    server.line()
    with subprocess.Popen([*udpong, "-s", "127.0.0.1", "-S", "500", "-C", "3"]) as client:
        status = server.wait()
        client.kill()
    assert status == 1 and verdicts(reports()["results"]) == [("fail", "peer-mismatch")]


def test_a_signal_ends_the_wait_and_proves_nothing(udpong, background):
    server = background("as", "--wait", "1h", *udpong, "-b", "127.0.0.1")
    server.line()
    server.process.terminate()
    assert server.wait() == 3 and verdicts(reports()["results"]) == [("error", "interrupted")]


def test_a_sweep_without_a_server_ends_at_once(udpong):
    fabcheck("as", *udpong, "-s", "127.0.0.1", status=3)
    assert verdicts(reports()["results"]) == [("error", "peer-absent")]
