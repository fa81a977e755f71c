"""Agents in the guests, reached with --hosts; and what becomes of a run when its processes fail."""

import signal

import pytest
from harness import eventually, fabcheck, guest, reports, run, scenario, verdicts

ENDLESS = {
    "test": "ibv_rc_pingpong",
    "count": 10**6,
    "size": 64,
    "events": True,
    "ack_timeout": 18,
}
PASS = ("pass", None)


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
        assert f"(process {holder.process.pid})" in result["message"]
    assert "13 results" in fabcheck("plan", "smoke", "--lab").stdout
    holder.process.terminate()
    assert holder.wait() == 3

    (result,) = run("rdma_client", where=lab.where(lab.agent["lab1"], second_agent))
    assert result["path"] == "loopback" and "one device" in result["warnings"][0]


@pytest.mark.parametrize(
    "action, cause, part, then",
    [
        ("kill -KILL $worker", "worker-crashed", "killed by signal 9", PASS),
        ("kill -STOP $worker", "worker-stuck", "did not move", PASS),
        ("kill -KILL $session", "agent-lost", "connection was closed", ("error", "agent-lost")),
        ("kill -STOP $session $worker", "agent-lost", "lost the agent", ("error", "agent-lost")),
    ],
)
def test_a_process_that_fails_is_an_error_and_no_fault_of_the_fabric(
    background, await_traffic, action, cause, part, then
):
    running = background("run", scenario({**ENDLESS, "timeout": "3s"}, "rdma_client"), "--lab")
    await_traffic(action)
    assert running.wait() == 3
    results = reports()["results"]
    assert verdicts(results) == [("error", cause), then]
    assert (
        results[0]["message"].startswith("lab2:rxe0:1 (client)") and part in results[0]["message"]
    )
    assert verdicts(run("rdma_client")) == [PASS]


def test_ctrl_c_keeps_what_finished_and_marks_the_run_incomplete(background, await_traffic):
    running = background("run", scenario("rdma_client", ENDLESS, "ucmatose"), "--lab")
    assert running.line().startswith("PASS")
    await_traffic()
    running.process.send_signal(signal.SIGINT)
    assert running.wait() == 3
    report = reports()
    assert not report["complete"]
    assert verdicts(report["results"]) == [PASS, ("error", "interrupted")]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_hosts_are_free_again_when_their_controller_is_gone(background, await_traffic, number):
    running = background("run", scenario("rdma_client", ENDLESS), "--lab", "--out", "cut-short")
    assert running.line().startswith("PASS")
    await_traffic()
    running.process.send_signal(number)
    fabcheck("report", "cut-short", status=3)
    assert verdicts(reports("cut-short")["results"]) == [PASS]
    for name in ["lab1", "lab2"]:
        eventually(lambda: not guest(name, "pgrep -x 'fabcheck-(run|worker)' || true"))
    assert verdicts(run("rdma_client")) == [PASS]


def test_a_worker_keeps_no_socket_but_its_own(background, await_traffic):
    running = background("run", scenario(ENDLESS), "--lab")
    assert await_traffic("ls -l /proc/$worker/fd | grep -c -e socket: -e eventpoll") == "1\n"
    running.process.terminate()
    assert running.wait() == 3
