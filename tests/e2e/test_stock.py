"""Every tool in both roles, opposite Debian's own binaries."""

import pytest
from harness import PASS, SOAK, verdicts, warns
from stock_pairings import OURS, Ours

ROLES = ["server", "client"]


def same(command, suffix):
    return command, f"{command} {suffix}"


def pingpong(kind, options=""):
    return same(f"ibv_{kind}_pingpong -g 1 {options}", "{}")


# The server's command, the client's, the messages of both directions, and the doubles.
OPTIONS = [
    ("rdma_server", "rdma_client -s {}", 2, ""),
    (*same("ucmatose -c 5 -C 40 -S 3000 -m -a 17 -p 7501", "-t 104 -s {}"), 400, ""),
    (*pingpong("rc", "-n 30 -s 100 -m 512 -e -c -r 5 -p 18600 -d rxe0 -i 1"), 60, ""),
    (*pingpong("ud", "-n 30 -s 77 -e"), 60, ""),
    (*pingpong("xsrq", "-n 20 -s 100 -e"), 40, "xrc"),
    ("rping -s -a {} -S 5000 -C 70 -p 7200", "rping -c -a {} -S 3000 -C 70 -V -p 7200", 140, ""),
    ("udpong -T b -b {} -C 40", "udpong -T b -C 40 -S 16 -T e -s {}", 80, ""),
    ("rdma_xserver", "rdma_xclient -s {}", 1, ""),
    ("rdma_xserver -c x -p 7500", "rdma_xclient -c x -p 7500 -s {}", 1, "xrc"),
    (*pingpong("uc", "-n 30 -s 5000 -e"), 60, ""),
    (*pingpong("srq", "-n 50 -q 7 -s 64 -r 20 -e"), 100, ""),
    ("udpong -T s -b {} -C 300", "udpong -T s -C 300 -S 200 -T e -s {}", 600, ""),
    ("udpong -T s -b {} -p 7201", "udpong -T s -C 50 -p 7201 -s {}", 50, ""),
    ("udpong -b {} -C 100", "udpong -C 100 -s {}", 100, ""),
    (*same("ibv_rc_pingpong -n 10", "{}"), 20, "infiniband"),
]
# These are slow under emulation.
DEFAULTS = [
    (*same("ucmatose", "-s {}"), 20, ""),
    ("rdma_server -s {} -p 7502", "rdma_client -s {} -p 7502", 2, ""),
    ("rdma_xserver -c x", "rdma_xclient -c x -s {}", 1, "xrc"),
    *[(*pingpong(kind), 2000, "") for kind in ["rc", "uc", "ud", "srq"]],
    (*pingpong("xsrq"), 10, "xrc"),
    ("rping -s", "rping -c -a {} -C 100", 200, ""),
    ("udpong -T a -b {}", "udpong -T a -T e -C 1000 -s {}", 2000, ""),
    (*same("ucmatose -c 40 -C 2", "-s {}"), 160, ""),
    (*same("ucmatose -C 1500 -S 10", "-s {}"), 3000, ""),
    (*same("ucmatose -C 20", "-s {}"), 40, "strict"),
    (*pingpong("srq", "-n 40 -r 30"), 80, "strict"),
]


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("server, client, messages, doubles", OPTIONS + DEFAULTS * SOAK)
def test_a_pairing_passes_on_both_ends(pairings, role, server, client, messages, doubles):
    ours, stock = pairings.start(role, server, client, doubles)
    (result,) = ours.results(0)
    tool, metrics = result["test"], result["metrics"]
    # The stock udpong server never exits.
    assert (tool, role) == ("udpong", "client") or stock.wait() == 0, stock.output
    assert (result["status"], result["played"]) == ("pass", role)
    assert result["path"] == ("kernel" if "-T s" in client else "fabric")
    extra = (
        result["params"]["connections"] - 1 if (tool, role) == ("ibv_srq_pingpong", "server") else 0
    )
    assert messages <= metrics["messages"] <= messages + extra

    checked = tool == "rping" or (tool, role, "-T e" in client) == ("udpong", "client", True)
    assert metrics["bytes_verified"] == checked * metrics["bytes"] // 2
    assert checked != warns(result, "verified")
    own = result["endpoints"][ROLES.index(role)]
    # A setting is named in a warning if it was applied otherwise than it was asked.
    assert doubles == "strict" or not any(warns(result, setting) for setting in own["applied"])
    assert ("verify=all" in result["id"]) == ("-V" in client and role == "client")
    if result["path"] == "fabric":
        assert own["counters"]["sent_pkts"] > 0


@pytest.mark.parametrize("role", ROLES)
def test_ucmatose_by_gid(pairings, role):
    server, client = [
        f"fe80::2:c903:0:{number}" for number in ([1, 2] if role == "server" else [2, 1])
    ]
    command = "ucmatose -f gid -P ib -b"
    ours, stock = pairings.start(
        role, f"{command} {server}", f"{command} {client} -s {server}", "infiniband"
    )
    assert verdicts(ours.results(0)) == [PASS] and stock.wait() == 0


def test_an_xrc_server_takes_several_clients(pairings):
    ours = Ours("ibv_xsrq_pingpong -g 1 -e -c 2", "xrc")
    ours.await_listening()
    clients = [pairings.stock(f"ibv_xsrq_pingpong -g 1 -e {OURS}", "xrc") for _ in range(2)]
    assert ours.results(0)[0]["metrics"]["messages"] == 20
    assert [each.wait() for each in clients] == [0, 0]


def test_the_flush_of_an_iwarp_disconnect_is_no_failure(pairings):
    ours = Ours("rping -s -C 3", "iwarp")
    ours.await_listening()
    assert pairings.stock(f"rping -c -C 3 -a {OURS}").wait() == 0
    assert verdicts(ours.results(0)) == [PASS]


def test_ipv6_a_name_and_a_gid_that_it_finds_itself(pairings):
    ours, stock = pairings.start("client", "ucmatose -f ipv6 -b ::", "ucmatose -s 2001:2::2")
    assert verdicts(ours.results(0)) == [PASS] and stock.wait() == 0
    ours, stock = pairings.start("client", "ibv_rc_pingpong -g 1 -n 5", "ibv_rc_pingpong -n 5 lab2")
    assert ours.results(0)[0]["id"] == "as/ibv_rc_pingpong[count=5]/lab2+lab1:rxe0:1"
    assert stock.wait() == 0


def test_a_client_can_wait_for_its_server(pairings):
    ours = Ours("--wait 1m rdma_client -s lab2")
    stock = pairings.stock("sh -c 'sleep 2; exec rdma_server'")
    assert verdicts(ours.results(0)) == [PASS] and stock.wait() == 0
