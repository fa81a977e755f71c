"""Hosts that are set up differently, or wrongly."""

import re

from harness import reports, run, scenario, verdicts

PINGPONG = {"test": "ibv_rc_pingpong", "count": 5}
PASS = ("pass", None)
# A new device, so that its GID table is in the order that it has after a boot.
RESET = """
    for device in $(ls /sys/class/infiniband); do rdma link delete $device; done
    ip link set eth0 up mtu 1500
    ip -4 addr flush dev eth0
    ip addr add 198.18.0.$(uname -n | tr -d lab)/24 dev eth0
    rdma link add rxe0 type rxe netdev eth0
    chmod 666 /dev/infiniband/*
"""


def test_each_end_finds_its_own_device_gid_and_mtu(change):
    change(
        "lab2",
        """
        ip addr del 198.18.0.2/24 dev eth0
        ip addr add 198.19.7.2/24 dev eth0
        ip addr add 198.18.0.2/24 dev eth0
        ip link set eth0 mtu 9000
        rdma dev set rxe0 name other7
        """,
        RESET,
    )
    results = run(
        "ucmatose", PINGPONG, {**PINGPONG, "mtu": 4096}, {**PINGPONG, "gid_index": 9}, status=1
    )
    assert verdicts(results) == [PASS, PASS, ("fail", "mtu-mismatch"), ("fail", "bad-gid")]
    server, client = results[1]["endpoints"]
    assert client["device"] == "other7"
    assert server["applied"]["gid_index"] != client["applied"]["gid_index"]
    assert server["applied"]["mtu"] == client["applied"]["mtu"] == 1024
    assert "1024 on lab1:rxe0:1 and 4096 on lab2:other7:1" in results[1]["warnings"][0]


def test_a_port_that_goes_down_fails_that_case_and_the_next_run(change, background, await_traffic):
    change("lab2", "true", RESET)
    path = scenario({**PINGPONG, "count": 10**6, "ack_timeout": 20}, "rdma_client", PINGPONG)
    running = background("run", path, "--lab")
    await_traffic("ip link set eth0 down")
    assert running.wait() == 1
    results = reports()["results"] + run("ucmatose", status=1)
    assert verdicts(results) == [("fail", "port-down")] * 4
    assert all(result["message"].startswith("lab2:rxe0:1") for result in results)


def test_a_device_that_cannot_be_opened_fails_beside_one_that_works(change):
    change("lab1", "rdma link add rxe1 type rxe netdev eth1; rm /dev/infiniband/uverbs1", RESET)
    results = sorted(run("ucmatose", where=["--lab=1"], status=1), key=lambda result: result["id"])
    assert verdicts(results) == [PASS, ("fail", "no-device")]
    assert "/dev/infiniband/uverbs1 is missing" in results[1]["message"]


def test_a_missing_provider_is_named(change):
    change("lab2", "mount -t tmpfs none /etc/libibverbs.d", "umount /etc/libibverbs.d")
    (result,) = run("ucmatose", status=1)
    assert result["cause"] == "no-provider" and "ibverbs-providers" in result["advice"]


def test_a_host_without_a_device_fails(change):
    change("lab1", "rdma link delete rxe0", RESET)
    (result,) = run("rdma_client", status=1)
    assert (result["id"], result["cause"]) == ("s/rdma_client/lab1+lab2:rxe0:1", "no-device")


def test_an_unprivileged_agent_keeps_within_its_memlock_limit_or_names_it(lab):
    unprivileged = "setpriv --inh-caps=-all --bounding-set=-all"
    host = lab.start_agent("lab2", f"ulimit -l 256; exec {unprivileged}")
    fits, large = run(
        {"test": "ucmatose", "size": "16k", "count": 20},
        {**PINGPONG, "size": "1M"},
        where=lab.where(lab.agent["lab1"], host),
        status=1,
    )
    assert verdicts([fits, large]) == [PASS, ("fail", "memlock")]
    assert re.search(r"needs 4(.0.)? MiB locked; the memlock limit is 256 KiB", large["message"])
