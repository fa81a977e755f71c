"""A stock program that has other options, dies, stalls or talks nonsense; and a bad wire."""

import pytest
from harness import SOAK, Background, guest, mentions
from stock_pairings import OURS, Ours

QUICK = "--set timeout=2s"
RC = "ibv_rc_pingpong -g 1 -e"
RECORD = "0000:000011:000001:" + "0" * 20 + "ffffc6120002"


def check(ours, cause, data, status=1):
    """`data` is what the message must hold, with commas between."""
    (result,) = ours.results(status)
    assert result["cause"] == cause, result["message"]
    assert mentions(result["message"], *data.split(", "))


@pytest.mark.parametrize(
    "role, server, client, cause, data",
    [
        (
            "server",
            f"{RC} -s 200",
            f"{RC} -s 100 {{}}",
            "peer-mismatch",
            "200, 100",
        ),
        ("server", f"{RC} -s 100", f"{RC} -s 200 {{}}", "peer-mismatch", "receive"),
        ("client", f"{RC} -s 100", f"{RC} -s 200 {{}}", "peer-mismatch", "send"),
        ("server", f"{RC} -n 3", f"{RC} -n 9 {{}}", "peer-mismatch", "3"),
        ("server", f"{RC} -n 9", f"{RC} -n 3 {{}}", "timeout", "4, 9"),
        ("server", RC, "ibv_rc_pingpong {}", "bad-gid", "GID"),
        ("server", RC, "ibv_rc_pingpong -g 2 {}", "gid-mismatch", "2001:2::2"),
        (
            "client",
            "ibv_srq_pingpong -g 1 -q 3",
            "ibv_srq_pingpong -q 4 {}",
            "peer-mismatch",
            "3",
        ),
        ("server", "ibv_srq_pingpong -g 1", f"{RC} {{}}", "timeout", "52, 13312"),
        ("server", "ucmatose", "ucmatose -c 3 -s {}", "peer-mismatch", "1 connection"),
        ("server", "ucmatose -c 3", "ucmatose -s {}", "timeout", "2, 3"),
        ("client", "ucmatose -C 20", "ucmatose -s {}", "peer-mismatch", "10"),
        ("server", "rping -s", "rping -c -S 100 -a {}", "peer-mismatch", "100"),
        ("server", "rping -s -C 5", "rping -c -C 3 -a {}", "peer-lost", "ping 4"),
        ("server", "rping -s -C 3", "rping -c -C 5 -a {}", "peer-mismatch", "ping"),
    ],
)
def test_other_options(pairings, role, server, client, cause, data):
    check(pairings.start(role, server, client, options=QUICK)[0], cause, data)


def await_traffic():
    counter = "/sys/class/infiniband/rxe0/ports/1/hw_counters/rcvd_pkts"
    guest(
        "lab2",
        f"start=$(cat {counter}); until [ $(($(cat {counter}) - start)) -gt 50 ]; do :; done",
    )


@pytest.mark.parametrize(
    "server, client, signal, causes",
    [
        ("rping -s", "rping -c -C 1000000 -a {}", "KILL", ["peer-lost"]),
        ("rping -s", "rping -c -C 1000000 -a {}", "STOP", ["timeout"]),
        (f"{RC} -n 1000000", f"{RC} -n 1000000 {{}}", "KILL", ["timeout", "unknown"]),
        ("udpong -T b -b {}", "udpong -T b -T e -C 1000000 -s {}", "STOP", ["timeout"]),
    ][: None if SOAK else 3],
)
def test_a_server_that_dies_or_stalls(pairings, server, client, signal, causes):
    ours, stock = pairings.start("client", server, client, options=QUICK)
    await_traffic()
    stock.signal(signal)
    assert ours.results(1)[0]["cause"] in causes


@pytest.mark.parametrize(
    "role, server, client, cause, data",
    [
        ("client", "rping -s", "rping -c -a {}", "peer-lost", "'remote operation error'"),
        ("server", "rping -s", "rping -c -C 99 -a {}", "peer-lost", "'remote access error'"),
        ("client", "ucmatose", "ucmatose -s {}", "peer-lost", "'remote operation error'"),
        ("client", RC, f"{RC} {{}}", "unknown", "'remote operation error'"),
    ],
)
def test_a_program_that_refuses_a_request_as_it_dies_has_no_other_options(
    pairings, role, server, client, cause, data
):
    check(pairings.start(role, server, client, stock_doubles="dying")[0], cause, data)


def test_a_failed_receive_is_no_end_of_the_pings_though_the_client_has_hung_up(pairings):
    ours = Ours("rping -s", "dying", "SURVIVES=1")
    ours.await_listening()
    pairings.stock(f"rping -c -C 99 -a {OURS}")
    check(ours, "unknown", "receive")


@pytest.mark.parametrize(
    "script, cause, data",
    [
        ("echo 'GET / HTTP/1.1' >&3; cat <&3", "peer-mismatch", "0x47"),
        (f"printf {RECORD[:30]} >&3", "peer-lost", "30, 52"),
        (f"printf '{RECORD}\\0oops' >&3; cat <&3", "peer-mismatch", "'done'"),
    ],
)
def test_nonsense_on_the_side_channel(script, cause, data):
    ours = Ours(f"{QUICK} {RC}")
    ours.await_listening()
    script = f"exec 3<>/dev/tcp/{OURS}/18515 >/dev/null 2>&1; {script}"
    other = Background("lab", "exec", "lab2", "bash", "-c", script)
    check(ours, cause, data)
    other.wait()


@pytest.mark.parametrize(
    "role, server, client, wire, cause, data",
    [
        (
            "client",
            "rping -s -S 999",
            "rping -c -S 999 -a {}",
            "corrupt,from=lab2",
            "data-corruption",
            "offset",
        ),
        (
            "client",
            "udpong -T b -b {}",
            "udpong -C 200 -s {}",
            "loss=10%,only=rdma",
            "packet-loss",
            "200",
        ),
        (
            "server",
            "rping -s -S 999",
            "rping -c -S 999 -C 9 -a {}",
            "corrupt,from=lab1",
            "data-corruption",
            "read back",
        ),
        ("client", "udpong -T b -b {}", "udpong -C 9 -s {}", "block-rdma", "timeout", "login"),
        (
            "server",
            "ibv_ud_pingpong -g 1",
            "ibv_ud_pingpong -g 1 -e {}",
            "block-rdma",
            "timeout",
            "message 1",
        ),
    ],
)
def test_a_bad_wire(pairings, fault, role, server, client, wire, cause, data):
    fault(wire)
    check(pairings.start(role, server, client, options=QUICK)[0], cause, data)


@pytest.mark.parametrize(
    "command, status, cause, data",
    [
        ("--wait 100ms rdma_server", 3, "peer-absent", "7471"),
        ("rdma_client -s lab2", 3, "peer-absent", "7471"),
        (f"{RC} lab2", 3, "peer-absent", "Connection refused"),
        ("ibv_rc_pingpong -d mlx5_0", 1, "no-device", "mlx5_0"),
        ("ucmatose -b 10.0.2.15", 1, "wrong-interface", "10.0.2.15"),
        ("ibv_xsrq_pingpong -g 99", 1, "bad-gid", "99"),
    ],
)
def test_nobody_or_nothing_to_play_with(command, status, cause, data):
    check(Ours(command), cause, data, status)
