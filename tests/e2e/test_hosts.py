"""Agents in the guests, reached with --hosts; and what becomes of a run when its processes fail."""

import errno
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import PASS, fabcheck, guest, mentions, reports, run, scenario, verdicts, warns

ENDLESS = {
    "test": "ibv_rc_pingpong",
    "count": 10**6,
    "size": 64,
    "events": True,
    "ack_timeout": 18,
}
MANY = {"tests": [{"test": "rdma_client", "repeat": 100}]}
SMALL_DISK_GONE = "umount /run/small; rmdir /run/small"


def test_smoke_passes_against_agents_started_by_hand(lab):
    fabcheck("keygen", "own.key")
    hosts = [lab.start_agent(name, key="own.key") for name in ["lab1", "lab2"]]
    fabcheck("run", "smoke", "--hosts", ",".join(hosts), "--key-file", "own.key")
    results = reports()["results"]
    assert verdicts(results) == [PASS] * 13
    for result in results:
        assert result["path"] == "fabric"
        assert [end["host"] for end in result["endpoints"]] == hosts


def test_a_dead_host_costs_only_its_own_results(lab):
    first, dead, last = lab.agent["lab1"], lab.spare["lab1"], lab.agent["lab2"]
    results = run("rdma_client", where=lab.where(first, dead, last), status=3)
    assert verdicts(results) == [("error", "agent-unreachable"), PASS]
    assert [end["host"] for end in results[1]["endpoints"]] == [first, last]


def test_a_busy_host_says_who_holds_it_whichever_agent_is_asked(lab, background, await_traffic):
    second_agent = lab.start_agent("lab1")
    holder = background("run", scenario(ENDLESS), "--lab", "--out", "holder")
    await_traffic()
    for host in [lab.agent["lab1"], second_agent]:
        (result,) = run("rdma_client", where=lab.where(host), status=3)
        assert verdicts([result]) == [("error", "agent-busy")]
        assert mentions(result["message"], holder.process.pid)
    assert "lab1:rxe0:1+lab2:rxe0:1" in fabcheck("plan", "smoke", "--lab").stdout
    patient = ["run", "--lab", "--wait", "2m", "--out", "patient", "--", "rdma_client"]
    waiting = background(*patient, stderr=subprocess.STDOUT)
    assert re.findall(r"\d+", waiting.line())[-2:] == ["2", "0"]
    holder.process.terminate()
    assert (holder.wait(), waiting.wait()) == (3, 0)

    (result,) = run("rdma_client", where=lab.where(lab.agent["lab1"], second_agent))
    assert result["path"] == "loopback" and warns(result, f"{second_agent}:rxe0:1")


@pytest.mark.parametrize(
    "action, cause, data, then",
    [
        ("kill -KILL $worker", "worker-crashed", ["signal 9"], PASS),
        ("kill -KILL $session", "agent-lost", [], ("error", "agent-lost")),
        ("kill -STOP $session $worker", "agent-lost", [], ("error", "agent-lost")),
    ],
)
def test_a_process_that_fails_is_an_error_and_no_fault_of_the_fabric(
    background, await_traffic, action, cause, data, then
):
    running = background("run", scenario({**ENDLESS, "timeout": "3s"}, "rdma_client"), "--lab")
    await_traffic(action)
    assert running.wait() == 3
    results = reports()["results"]
    assert verdicts(results) == [("error", cause), then]
    assert results[0]["message"].startswith("lab2:rxe0:1 (client)")
    assert mentions(results[0]["message"], *data)
    assert verdicts(run("rdma_client")) == [PASS]


def test_a_worker_keeps_no_socket_but_its_own(background, await_traffic):
    running = background("run", scenario(ENDLESS), "--lab")
    assert await_traffic("ls -l /proc/$worker/fd | grep -c -e socket: -e eventpoll") == "1\n"
    running.process.terminate()
    assert running.wait() == 3


def test_a_full_disk_stops_the_run_before_a_result_can_be_lost(change):
    change("lab1", "mkdir /run/small; mount -t tmpfs -o size=40k none /run/small", SMALL_DISK_GONE)
    command = f"fabcheck run --local --out /run/small /dev/stdin <<< '{json.dumps(MANY)}'"
    shown = fabcheck("lab", "exec", "lab1", "bash", "-c", command, status=3)
    assert os.strerror(errno.ENOSPC) in shown.stdout
    assert not guest("lab1", "ls /run/small | grep -v -x journal.jsonl || true")

    Path("journal.jsonl").write_text(guest("lab1", "cat /run/small/journal.jsonl"))
    fabcheck("report", ".", status=3)
    report = reports(".")
    assert os.strerror(errno.ENOSPC) in report["incomplete_reason"]
    assert verdicts(report["results"]) == [PASS] * shown.stdout.count("PASS ") != []
