"""udpong, rstream and riostream, on rsockets and on the kernel's."""

from harness import PASS, applied, check_proof, mentions, run, verdicts

MODES = ["blocking", "nonblocking", "async"]


def test_every_counted_datagram_goes_by_rdma_even_the_only_one():
    entry = {"test": "udpong", "mode": MODES, "echo": [False, True], "count": [1, 40]}
    for result in run(
        entry, {"test": "udpong", "address_format": "ipv6", "echo": True, "count": 5}
    ):
        params = result["params"]
        check_proof(result, one_way=not params["echo"])
        server, client = (end["counters"]["rcvd_pkts"] for end in result["endpoints"])
        assert server >= params["count"] and client >= params["count"] * params["echo"]


def test_datagrams_never_fall_back_to_kernel_udp_when_rdma_is_blocked():
    rsocket, kernel = run(
        {"test": "udpong", "api": ["rsocket", "socket"], "count": 5},
        where=["--lab", "--lab-fault", "block-rdma"],
        status=1,
    )
    assert (rsocket["status"], rsocket["metrics"]["messages"]) == ("fail", 0)
    assert (kernel["status"], kernel["path"]) == ("pass", "kernel")


def test_a_datagram_that_the_library_would_drop_is_refused_with_the_limit():
    fits, large = run({"test": "udpong", "size": [1016, 1017], "count": 3}, status=1)
    assert verdicts([fits, large]) == [PASS, ("fail", "mtu-mismatch")]
    assert mentions(large["message"], 1016)


def test_a_small_buffer_loses_nothing():
    entry = {"test": "udpong", "api": ["rsocket", "socket"], "buffer_size": "8k", "count": 300}
    assert [result["metrics"]["lost"] for result in run(entry)] == [0, 0]


def test_streams_longer_than_their_buffers_and_their_windows():
    large = {"size": "100k", "count": 2, "buffer_size": "16k", "mode": MODES}
    for result in run(
        {"test": "rstream", **large},
        {"test": "riostream", **large},
        {"test": "riostream", "size": 3, "count": 1030},
        {"test": "rstream", "size": 1, "count": 1, "iterations": 20, "keepalive": 1, "inline": 16},
    ):
        check_proof(result)
    assert applied(result, "keepalive") == [1, 1] and result["metrics"]["latency_p50_ns"] > 0


def test_kernel_sockets_need_no_rdma_device():
    entries = [{"test": name, "api": "socket", "count": 50} for name in ["udpong", "rstream"]]
    results = run(*entries, where=["--local"])
    assert [(result["status"], result["path"]) for result in results] == [("pass", "kernel")] * 2


def test_a_blocked_call_ends_at_the_deadline_in_every_mode():
    entry = {"test": "rstream", "mode": MODES, "count": 1, "timeout": "1s"}
    results = run(entry, where=["--lab", "--lab-fault", "cut,only=data"], status=1)
    assert [result["status"] for result in results] == ["fail"] * len(MODES)
    assert all(mentions(result["message"], "1 s") for result in results)
