"""A whole fabric: four guests with two rails each, reached in every way."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest
import sites
from conftest import Lab
from harness import (
    FABCHECK,
    KERNEL_OPTION,
    PASS,
    ROOT,
    eventually,
    fabcheck,
    guest,
    reports,
    run,
    verdicts,
)

# As the scenario's own head has them.
HEAD = (ROOT / "scenarios/acceptance.yaml").read_text()
FOR_THE_LAB = [word for setting in re.findall(r"--set (\S+)", HEAD) for word in ["--set", setting]]
RESULTS = 56
SLOW = ("fail", "below-threshold")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FABCHECK_LAB_DIR", str(tmp_path_factory.mktemp("lab")))
        fabcheck("lab", "up", 4, "--lab-rails", 2, "--owner", os.getpid(), *KERNEL_OPTION)
        yield Lab()
        fabcheck("lab", "down")


pytestmark = pytest.mark.usefixtures("lab")


@pytest.fixture(scope="module")
def ssh_folder(lab, tmp_path_factory):
    return sites.start_sshd(lab, tmp_path_factory.mktemp("ssh"))


@pytest.fixture
def ssh(ssh_folder, monkeypatch):
    monkeypatch.setenv("PATH", f"{ssh_folder}:{os.environ['PATH']}")
    return ssh_folder


def accept(*where, status=0):
    shown = fabcheck("run", "acceptance", *where, *FOR_THE_LAB, status=status).stdout
    return shown, reports()


def suspects(report):
    return [(each["host"], each["device"], each["cause"]) for each in report["suspects"]]


def pairs(results):
    return sorted(re.sub(r".*/|:1|#\d+", "", result["id"]) for result in results)


def port_up(rail):
    """With a new device, since Linux 6.12 may leave the old one's rdma_cm dead."""
    return f"""
        rdma link delete rxe{rail}; ip link set eth{rail} up
        ip route replace 198.18.0.0/16 dev eth{rail} table 10{rail}
        rdma link add rxe{rail} type rxe netdev eth{rail}
    """


def test_a_clean_fabric_is_accepted_through_standing_agents(lab):
    _, report = accept(*lab.where(*lab.agent.values()))
    assert verdicts(report["results"]) == [PASS] * RESULTS and report["suspects"] == []


def test_the_port_that_corrupts_is_named_and_no_other():
    shown, report = accept("--lab", "--lab-fault=corrupt,from=lab3:rxe1", status=1)
    assert suspects(report) == [("lab3", "rxe1", "data-corruption")]
    assert shown.split("\n\n")[1].startswith("SUSPECT lab3:rxe1:1: data-corruption")


def test_the_port_that_is_slow_is_named_and_its_command_repeats_that():
    only = ["--only", "acceptance/line-rate*"]
    fault = "--lab-fault=rate=600kb/s,guest=lab2:rxe0"
    _, report = accept("--lab", fault, *only, status=1)
    assert suspects(report) == [("lab2", "rxe0", "below-threshold")]
    failed = [result for result in report["results"] if result["status"] == "fail"]
    assert pairs(failed) == ["lab1:rxe0+lab2:rxe0", "lab2:rxe0+lab3:rxe0", "lab4:rxe0+lab2:rxe0"]
    assert any("this is of the pair alone" in each for each in failed[0]["warnings"])
    accept("--lab", fault, "--rerun", "fabcheck-results", "--out", "again", status=1)
    assert verdicts(reports("again")["results"]) == [SLOW] * 3
    fabcheck(*shlex.split(failed[0]["reproduce"])[1:], status=1)
    assert verdicts(reports()["results"]) == [SLOW]


def test_a_weak_spine_fails_the_bisection_though_each_pair_is_fast_alone():
    entry = {"test": "ib_write_bw", "pairs": "bisection", "size": "4k", "tx_depth": 2}
    entry |= {"duration": "500ms", "ack_timeout": 19, "expect": {"min_bandwidth": "600kb/s"}}
    results = run(entry, where=["--lab", "--lab-fault=rate=1200kb/s,only=data"], status=1)
    assert verdicts(results) == [SLOW] * 4
    assert suspects(reports()) == [(None, None, "below-threshold")] * 2
    assert all("fast alone" in each["message"] for each in reports()["suspects"])
    fabcheck(*shlex.split(results[0]["reproduce"])[1:], status=1)
    assert verdicts(reports()["results"]) == [SLOW] * 4


def test_the_port_that_is_down_is_named_until_it_is_excluded(change):
    change("lab4", "ip link set eth1 down", port_up(1))
    _, report = accept("--lab", status=1)
    assert suspects(report) == [("lab4", "rxe1", "port-down")]

    before = run("rdma_client", status=1)
    assert {"lab3:rxe1+lab4:rxe1", "lab1:rxe1+lab3:rxe1"} < set(pairs(before))
    after = run("rdma_client", where=["--lab", "--exclude", "lab4:rxe1"])
    assert pairs(after) == [pair for pair in pairs(before) if "lab4:rxe1" not in pair]
    assert reports()["untested"][0]["state"] == "excluded"


def test_a_fault_of_one_path_blames_neither_end_and_one_of_all_paths_the_rail():
    entry = {"test": "ucmatose", "pairs": "all"}
    where = ["--lab", "--device=rxe0"]
    run(entry, where=[*where, "--lab-fault=corrupt,from=lab1,to=lab2"], status=1)
    (suspect,) = reports()["suspects"]
    assert suspect["host"] is None and [end["host"] for end in suspect["between"]] == [
        "lab1",
        "lab2",
    ]
    run(entry, where=[*where, "--lab-fault=corrupt"], status=1)
    (suspect,) = reports()["suspects"]
    assert (suspect["host"], suspect["rail"], suspect["failures"]) == (None, "rxe0", 6)


def test_other_rails_an_incast_and_a_list():
    entry = {"test": "ib_write_bw", "count": 5, "size": 100}
    listed = [{"server": "lab3", "client": "lab1:eth1"}]
    results = run(
        {**entry, "rails": "cross"}, {**entry, "pairs": "incast"}, {**entry, "pairs": listed}
    )
    assert pairs(results[:4])[:2] == ["lab1:rxe0+lab2:rxe1", "lab1:rxe1+lab2:rxe0"]
    assert {result["endpoints"][0]["host"] for result in results[4:10]} == {"lab1"}
    assert pairs(results[10:]) == ["lab3:rxe1+lab1:rxe1"]


def test_a_round_starts_together_however_long_one_pair_takes_to_connect():
    entry = {"test": "ucmatose", "count": 1, "size": 77}
    where = ["--lab", "--lab-fault=delay=300ms,guest=lab4,only=cm", "--device=rxe0"]
    assert all(result["duration_ns"] > 600e6 for result in run(entry, where=where))


def test_a_clean_fabric_is_accepted_through_ssh_with_a_banner_and_a_noisy_login(ssh):
    _, report = accept("--ssh", "lab[1-4]", "--agent-path", FABCHECK)
    assert verdicts(report["results"]) == [PASS] * RESULTS
    for name in ["lab1", "lab4"]:
        eventually(lambda: not guest(name, "pgrep -f 'agent --std[i]o' || true"))


def test_a_host_without_fabcheck_or_with_a_bad_one_is_told_from_one_that_refuses(ssh, change):
    path = "/run/it's $(odd); dir/fabcheck"
    folder = shlex.quote(os.path.dirname(path))
    install = f"mkdir {folder}; ln -s {FABCHECK} {folder}/fabcheck"
    for name, script in [("lab1", install), ("lab3", install.replace(FABCHECK, "/bin/ls"))]:
        change(name, script, f"rm -r {folder}")
    where = ["--ssh", "lab1,lab2,lab3,stranger@lab4", "--agent-path", path]
    run({"test": "rdma_client", "pairs": "loopback"}, where=where, status=3)
    report = reports()
    assert verdicts(report["results"]).count(PASS) == 2
    causes = [None, "agent-missing", "agent-incompatible", "agent-unreachable"]
    assert [host.get("cause") for host in report["hosts"]] == causes
    assert "Permission denied" in report["hosts"][3]["message"]


def test_an_inventory_mixes_agents_and_ssh_and_a_port_that_it_names_must_be_there(lab, ssh):
    hosts = [
        {"name": "a", "agent": lab.agent["lab1"], "rails": {"r0": "rxe0", "r1": "eth1"}},
        {"name": "b", "ssh": "lab2", "rails": {"r0": "rxe0:1", "r1": "rxe7"}},
        {"name": "c", "agent": lab.agent["lab3"], "rails": {"r1": "rxe1"}},
    ]
    Path("i.yaml").write_text(json.dumps({"hosts": hosts}))
    where = ["--inventory", "i.yaml", "--key-file", lab.key, "--agent-path", FABCHECK]
    results = run("rdma_client", where=where, status=1)
    assert pairs(results) == ["a:rxe0+b:rxe0", "a:rxe1+b:rxe7", "a:rxe1+c:rxe1"]
    assert suspects(reports()) == [("b", "rxe7", "no-device")]


def test_slurm_starts_the_agents_and_a_dead_node_costs_only_its_own_results(lab):
    sites.start_slurm(lab)
    watch = "(sleep 6; cat /proc/[0-9]*/cmdline >/run/slurm/commands 2>&1) &"
    command = shlex.join(["fabcheck", "run", "acceptance", "--slurm", *FOR_THE_LAB])
    sites.run_in_allocation(
        f"{watch} SLURM_EXPORT_ENV=NONE SRUN_CPUS_PER_TASK=9 {command}", status=0
    )
    report = reports()
    assert verdicts(report["results"]) == [PASS] * RESULTS
    assert [host["name"] for host in report["hosts"]] == ["node1", "node2", "node3", "node4"]
    commands = guest("lab1", "tr '\\0' ' ' </run/slurm/commands")
    assert "--nodelist=node4" in commands and not re.search("[0-9a-f]{64}", commands)
    eventually(lambda: not guest("lab2", "pgrep -f 'agent --onc[e]' || true"))

    eventually(lambda: guest("lab1", "sinfo -h -t idle -o %D").strip() == "4")
    guest("lab4", "kill $(cat /run/slurmd.pid)")
    sites.run_in_allocation("fabcheck run --slurm -- rdma_client", status=3)
    assert verdicts(reports()["results"]).count(PASS) == 4
    assert suspects(reports()) == [("node4", None, "agent-unreachable")]
