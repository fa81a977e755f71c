"""The simulator's world file: what its hosts then tell, and its mistakes."""

import json
import re
from pathlib import Path

import pytest
from harness import ROOT, fabcheck
from sim import SIMULATOR, World

HOST = {"name": "a", "ports": [{"device": "d0"}]}


def facts(world, status=0):
    return json.loads(world.fabcheck("doctor", "--json", status=status).stdout)


def test_the_doctor_sees_the_facts_of_each_kind_of_host():
    fast = {"device": "mlx5_[0-1]"}
    slow = {"device": "bnxt_re0", "rate": "100Gb/s", "mtu": 1024, "driver": "bnxt_en"}
    hosts = [{"name": name, "ports": [fast, slow]} for name in ["gpu[08-10]", "head"]]
    told = facts(World(hosts=hosts))["hosts"]
    assert [host["name"] for host in told] == ["gpu08", "gpu09", "gpu10", "head"]
    assert [(p["device"], p["rate_bps"], p["mtu"], p["driver"]) for p in told[3]["ports"]] == [
        ("mlx5_0", 400e9, 4096, "mlx5_core"),
        ("mlx5_1", 400e9, 4096, "mlx5_core"),
        ("bnxt_re0", 100e9, 1024, "bnxt_en"),
    ]
    addresses = [port["addresses"][0]["address"] for host in told for port in host["ports"]]
    assert len(set(addresses)) == 12


def test_a_port_without_a_cable_is_down():
    world = World(hosts=3, switches="leaf", cables=[{"from": "h[1-2]", "to": "leaf"}])
    told = facts(world, status=1)["hosts"]
    assert [host["ports"][0]["state"] for host in told] == ["active", "active", "down"]


def test_a_host_that_the_world_lacks_cannot_be_reached():
    world = World(hosts=2)
    world.where[1] += ",h3"
    assert world.run("rdma_client", status=3).suspects == [("h3", "agent-unreachable", True)]


def test_it_starts_no_real_agent():
    assert "starts no process" in World().call("run", "smoke", "--local", status=2).stderr


def test_the_worlds_of_its_page_are_read():
    worlds = re.findall(r"```yml\n(# world.*?)```", (ROOT / "docs/simulator.md").read_text(), re.S)
    assert worlds
    for text in worlds:
        Path("w.yaml").write_text(text)
        fabcheck("w.yaml", "--version", program=SIMULATOR)


def with_fault(**keys):
    return {"hosts": [HOST], "faults": [keys]}


@pytest.mark.parametrize(
    "world, culprit",
    [
        ({}, "'hosts'"),
        ({"hosts": []}, "no host"),
        ({"hosts": [HOST], "fautls": []}, "'faults'?"),
        ({"hosts": [HOST, HOST]}, "'a' is listed twice"),
        ({"hosts": [{"name": "a"}]}, "'ports'"),
        ({"hosts": [{"name": "a[2-1]", "ports": []}]}, "a[2-1]"),
        ({"hosts": [{"name": "a", "ports": [{"device": "d", "rate": "fast"}]}]}, "'fast'"),
        ({"hosts": [{"name": "a", "ports": [{"device": "d", "mtu": 1500}]}]}, "'mtu'"),
        ({"hosts": [{"name": "a", "ports": [{"device": "d", "counters": ["x"]}]}]}, "'x'"),
        ({"hosts": [{**HOST, "pcie": [{"device": "d1", "rate": "1Gb/s"}]}]}, "'d1'"),
        ({"hosts": [HOST], "switches": "s", "cables": [{"from": "b", "to": "s"}]}, "'b'"),
        ({"hosts": [HOST], "switches": "s,t", "cables": [{"from": "a", "to": "s,t"}]}, "a:d0"),
        ({"hosts": [HOST], "switches": "s", "cables": [{"from": "s", "to": "a"}]}, "a cable"),
        (with_fault(fault="broken"), "'broken'"),
        (with_fault(fault="slow"), "'rate'"),
        (with_fault(fault="down"), "'port'"),
        (with_fault(fault="dead", share="1%"), "'share'"),
        (with_fault(fault="lossy", share="101%"), "'101%'"),
        (with_fault(fault="dead", port="a:d1"), "'a:d1'"),
        (with_fault(fault="dead", link="a-b"), "'a-b'"),
        (with_fault(fault="dead", host="a", port="a:d0"), "not both"),
        (with_fault(fault="dead", every="1s"), "'every'"),
    ],
)
def test_a_mistake_is_named_and_nothing_runs(world, culprit):
    Path("w.yaml").write_text(json.dumps(world))
    done = fabcheck("w.yaml", "--version", program=SIMULATOR, status=2)
    assert done.stderr.startswith("w.yaml:") and culprit in done.stderr and not done.stdout


def test_all_mistakes_come_at_once_with_their_lines():
    Path("w.yaml").write_text("hosts:\n- {name: a, ports: [{device: d, rat: 1}]}\nseed: x\n")
    told = fabcheck("w.yaml", "--version", program=SIMULATOR, status=2).stderr
    assert re.findall(r"^w.yaml:(\d+):", told, re.M) == ["2", "3"]
