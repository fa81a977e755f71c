"""Hosts that are set up differently, or wrongly."""

import re

import pytest
from harness import PASS, RESET, doctor, fabcheck, findings, guest, reports, run, scenario, verdicts

PINGPONG = {"test": "ibv_rc_pingpong", "count": 5}
UNPRIVILEGED = "setpriv --inh-caps=-all --bounding-set=-all"


def test_each_end_finds_its_own_device_gid_and_mtu(change):
    change(
        "lab2",
        """
        ip addr del 198.18.0.2/24 dev eth0
        ip addr add 198.19.7.2/24 dev eth0
        ip addr add 198.19.8.2/24 dev eth0
        ip addr add 198.18.0.2/24 dev eth0
        eventually() { until "$@" >/dev/null 2>&1; do sleep 0.05; done; }
        eventually cat /sys/class/infiniband/rxe0/ports/1/gid_attrs/types/4
        ip addr del 198.19.7.2/24 dev eth0
        ip link set eth0 mtu 9000
        rdma dev set rxe0 name other7
        """,
        RESET,
    )
    large = [{**PINGPONG, "mtu": 4096}, {"test": "ibv_ud_pingpong", "size": 1025}]
    results = run("ucmatose", PINGPONG, *large, {**PINGPONG, "gid_index": 9}, status=1)
    assert verdicts(results) == [PASS] * 2 + [("fail", "mtu-mismatch")] * 2 + [("fail", "bad-gid")]
    indexes = [gid["index"] for gid in reports()["hosts"][1]["ports"][0]["gids"]]
    assert len(indexes) <= max(indexes)
    server, client = results[1]["endpoints"]
    assert client["device"] == "other7"
    assert server["applied"]["gid_index"] != client["applied"]["gid_index"]
    assert server["applied"]["mtu"] == client["applied"]["mtu"] == 1024
    assert "1024 on lab1:rxe0:1 and 4096 on lab2:other7:1" in results[1]["warnings"][0]
    (note,) = doctor("--lab")["findings"]
    assert (note["severity"], note["cause"]) == ("note", "mtu-mismatch")


def test_jumbo_frames_that_the_path_drops_are_path_mtu_with_the_limit(change, fault):
    for name in ["lab1", "lab2"]:
        change(name, "ip link set eth0 mtu 9000", RESET)
    fault("mtu=1500")
    results = run(PINGPONG, {**PINGPONG, "mtu": 1024}, "rdma_client", status=1)
    assert verdicts(results) == [("fail", "path-mtu"), PASS, PASS]
    assert "IP packets of up to 1500 bytes cross" in results[0]["message"]


def test_the_second_device_is_taken_where_the_first_is_down_on_every_host(change):
    for name in ["lab1", "lab2"]:
        script = """
            rdma link delete rxe0
            modprobe dummy numdummies=0
            ip link add spare type dummy
            rdma link add rxe0 type rxe netdev spare
            rdma link add rxe1 type rxe netdev eth0
        """
        change(name, script, RESET + "ip link delete spare")
    results = run("ucmatose", PINGPONG)
    assert [result["id"].split("/")[-1] for result in results] == ["lab1:rxe1:1+lab2:rxe1:1"] * 2
    assert [port["device"] for port in reports()["untested"]] == ["rxe0"] * 2
    assert findings("--lab", status=0) == []


def test_ipv4_on_one_end_and_ipv6_on_the_other_is_gid_mismatch(change):
    change("lab1", "ip addr del 2001:2::1/64 dev eth0", "ip addr add 2001:2::1/64 dev eth0" + RESET)
    change("lab2", "ip addr del 198.18.0.2/24 dev eth0", RESET)
    assert verdicts(run("ucmatose", PINGPONG, status=1)) == [("fail", "gid-mismatch")] * 2
    assert findings("--lab") == [("lab2", "gid-mismatch")]


def test_a_neighbour_entry_that_leads_to_another_interface_is_named(change):
    script = """
        modprobe macvlan
        ip link add other link eth0 address 02:00:00:00:07:02 type macvlan
        ip addr add 198.18.0.102/24 dev other noprefixroute
        ip link set other up
    """
    change("lab2", script, "ip link delete other")
    entry = "198.18.0.2 dev eth0 lladdr 02:00:00:00:07:02"
    change("lab1", f"ip neigh replace {entry}", f"ip neigh del {entry}")
    results = run(PINGPONG, "ucmatose", defaults={"timeout": "1s"}, status=1)
    assert verdicts(results) == [("fail", "wrong-interface")] * 2
    assert "entry for 198.18.0.2 leads to the interface other of lab2" in results[0]["message"]


def test_a_link_that_flaps_is_port_down(change, background, await_traffic):
    change("lab2", "true", RESET)
    running = background("run", scenario({**PINGPONG, "count": 10**5, "size": 8}), "--lab")
    await_traffic("ip link set eth0 down; ip link set eth0 up")
    assert running.wait() == 1
    assert verdicts(reports()["results"]) == [("fail", "port-down")]


def test_a_port_that_goes_down_fails_that_case_and_the_next_run(change, background, await_traffic):
    change("lab2", "true", RESET)
    path = scenario({**PINGPONG, "count": 10**6, "ack_timeout": 20}, "rdma_client", PINGPONG)
    running = background("run", path, "--lab")
    await_traffic("ip link set eth0 down")
    assert running.wait() == 1
    results = reports()["results"] + run("ucmatose", status=1)
    assert verdicts(results) == [("fail", "port-down")] * 4
    assert all(result["message"].startswith("lab2:rxe0:1") for result in results)
    assert findings("--lab") == [("lab2", "port-down")]


def test_a_device_that_cannot_be_opened_fails_beside_one_that_works(change):
    change("lab1", "rdma link add rxe1 type rxe netdev mgmt0; rm /dev/infiniband/uverbs1", RESET)
    results = sorted(run("ucmatose", where=["--lab=1"], status=1), key=lambda result: result["id"])
    assert verdicts(results) == [PASS, ("fail", "no-device")]
    assert "/dev/infiniband/uverbs1 is missing" in results[1]["message"]


def test_a_missing_provider_is_named(change):
    change("lab2", "mount -t tmpfs none /etc/libibverbs.d", "umount /etc/libibverbs.d")
    (result,) = run("ucmatose", status=1)
    assert result["cause"] == "no-provider" and "ibverbs-providers" in result["advice"]


@pytest.mark.parametrize(
    "script, verbs, cm, part",
    [
        ("true", "no-device", "no-device", "/dev/infiniband/uverbs0 is missing"),
        ("cp -a /run/nodes/uverbs0 .", None, "no-device", "/dev/infiniband/rdma_cm"),
        ("cp -a /run/nodes/* .; chmod 0 *", "no-permission", "no-permission", "uverbs0"),
        ("cp -a /run/nodes/* .; chmod 0 rdma_cm", None, "no-permission", "rdma_cm"),
    ],
)
def test_a_container_that_lacks_a_node_or_the_right_to_it_is_told_which(
    lab, script, verbs, cm, part
):
    container = f"""unshare --mount sh -ec '
        mkdir -p /run/nodes; mount --bind /dev/infiniband /run/nodes
        mount -t tmpfs none /dev/infiniband; cd /dev/infiniband; {script}
        exec {UNPRIVILEGED} "$@"' sh"""
    host = lab.start_agent("lab2", f"exec {container}")
    where = lab.where(lab.agent["lab1"], host)
    results = run(PINGPONG, "ucmatose", where=where, status=1)
    assert [result["cause"] for result in results] == [verbs, cm]
    assert part in results[1]["message"]
    assert set(findings(*where)) == {(host, cm)}


def test_each_reason_for_having_no_soft_roce_has_its_remedy(change):
    def remedy():
        (result,) = run("rdma_client", status=1)
        assert (result["id"], result["cause"]) == ("s/rdma_client/lab1+lab2:rxe0:1", "no-device")
        (finding,) = doctor("--lab", status=1)["findings"]
        assert finding["advice"] == result["advice"]
        return result["message"] + result["advice"]

    change("lab1", "rdma link delete rxe0", RESET)
    assert re.search("is loaded but has no link.*: rdma link add", remedy())
    change("lab1", "rmmod rdma_rxe", "modprobe rdma_rxe")
    assert re.search("installed but not loaded.*modprobe rdma_rxe", remedy())
    listing = "/lib/modules/$(uname -r)/modules.dep"
    change("lab1", f"sed -i.kept /rdma_rxe/d {listing}", f"mv {listing}.kept {listing}")
    assert re.search("not installed.*linux-modules-extra-", remedy())


def test_the_doctor_shows_a_healthy_lab_and_finds_nothing():
    shown = fabcheck("doctor", "--lab").stdout
    for part in ["rxe0:1  roce, active (link-up)", "MTU 1024", "198.18.0.2/24 on eth0", "RoCEv2"]:
        assert part in shown
    assert guest("lab1", "uname -r").strip() in shown and "memlock unlimited" in shown
    assert doctor("--lab")["findings"] == []


def test_an_unprivileged_agent_keeps_within_its_memlock_limit_or_names_it(lab):
    host = lab.start_agent("lab2", f"ulimit -l 256; ulimit -S -l 16; exec {UNPRIVILEGED}")
    narrowed, fits, large = run(
        {"test": "ib_write_bw", "size": "16k", "count": 5},
        {"test": "ucmatose", "size": "16k", "count": 20},
        {**PINGPONG, "size": "1M"},
        where=lab.where(lab.agent["lab1"], host),
        status=1,
    )
    assert verdicts([narrowed, fits, large]) == [PASS, PASS, ("fail", "memlock")]
    assert any("limit of 256 KiB cut tx_depth to 2" in each for each in narrowed["warnings"])
    assert re.search(r"needs 4(.0.)? MiB locked; the memlock limit is 256 KiB", large["message"])
    assert findings(*lab.where(host)) == [(host, "memlock")]


def test_a_private_network_namespace_is_told_from_a_port_without_an_address():
    for command in ["doctor", "run --local --out /run/private -- rdma_client"]:
        shown = guest("lab1", f"unshare --net fabcheck {command}", status=1)
        assert re.search("bad-gid: .* is in another network namespace.*\n.* --network host", shown)
