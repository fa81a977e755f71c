"""The options of a night's run, on agents of this machine and the kernel's sockets."""

import json
import re
import socket
import subprocess
from pathlib import Path

import pytest
from harness import PASS, eventually, fabcheck, reports, run, scenario, verdicts

QUICK = {"test": "rstream", "api": "socket", "count": 1, "iterations": 5}
TOO_SLOW = {**QUICK, "name": "slow", "expect": {"max_latency_p50": "1ns"}}
SLOW = ("fail", "below-threshold")
LOCAL = ["--local"]


@pytest.fixture
def three(background, key):
    """WHERE for the hosts a, b and c."""
    agents = [background("agent", "--key-file", key, "--listen", "127.0.0.1:0") for _ in "abc"]
    hosts = [{"name": name, "agent": each.line().split()[-1]} for name, each in zip("abc", agents)]
    Path("i.yaml").write_text(json.dumps({"hosts": hosts}))
    return ["--inventory", "i.yaml", "--key-file", key]


def ends(results):
    return sorted("".join(end["host"] for end in result["endpoints"]) for result in results)


def test_an_incast_whose_first_host_is_excluded_meets_at_the_next(background, key):
    agents = [background("agent", "--key-file", key, "--listen", "127.0.0.1:0") for _ in "abcde"]
    hosts = [each.line().split()[-1] for each in agents]
    Path("i.yaml").write_text(
        json.dumps({"hosts": [{"name": name, "agent": at} for name, at in zip("abcde", hosts)]})
    )
    where = ["--inventory", "i.yaml", "--key-file", key, "--exclude", "a"]
    assert ends(run({**QUICK, "pairs": "incast"}, where=where)) == ["bc", "bd", "be"]


def test_sockets_do_not_take_another_way_when_the_named_device_is_missing(three):
    results = run(QUICK, where=[*three, "--device", "mlx5_9"], status=1)
    assert set(verdicts(results)) == {("fail", "no-device")}


def test_a_known_failure_is_reported_and_leaves_the_exit_status_alone():
    Path("k.yaml").write_text("- {id: 's/slow[*', reason: 'ticket <42>'}\n")
    where = [*LOCAL, "--known-failures", "k.yaml"]
    results = run(QUICK, TOO_SLOW, where=where)
    assert verdicts(results) == [PASS, SLOW] and results[1]["known_failure"] == "ticket <42>"
    assert (reports()["known_failures"], reports()["suspects"]) == (1, [])
    fabcheck("report", "fabcheck-results")
    run(TOO_SLOW, where=where, status=3)
    run(QUICK, {**TOO_SLOW, "name": "other"}, where=where, status=1)
    (mended,) = run({**QUICK, "name": "slow"}, where=where)
    assert mended["warnings"][-1] == "it passed, but is a known failure: ticket <42>"


def test_a_known_failure_that_matches_nothing_is_told():
    Path("k.yaml").write_text("- {id: 's/rstream*', reason: a}\n- {id: rstream, reason: b}\n")
    told = fabcheck("run", scenario(QUICK), *LOCAL, "--known-failures", "k.yaml").stderr
    assert told.count("matches no id") == 1 and "'rstream' matches no id" in told


def test_a_known_failure_needs_its_reason():
    Path("k.yaml").write_text("- id: x\n- {id: y, raeson: z}\n")
    told = fabcheck("run", "smoke", *LOCAL, "--known-failures", "k.yaml", status=2).stderr
    assert "k.yaml:1:3: this known failure needs its 'reason'" in told
    assert "did you mean 'reason'?" in told


def test_rerun_takes_the_failures_and_nothing_else(three):
    listed = {**TOO_SLOW, "pairs": [{"server": "c", "client": "a"}]}
    first = run({**QUICK, "pairs": "all"}, listed, where=three, status=1)
    assert verdicts(first) == [PASS] * 3 + [SLOW]
    again = [*three, "--rerun", "fabcheck-results"]
    fabcheck("run", "s.yaml", *again, "--set", "max_latency_p50=none")
    assert [result["id"] for result in reports()["results"]] == [first[3]["id"]]
    assert "no failure" in fabcheck("run", "s.yaml", *again, status=2).stderr


def test_rerun_takes_a_load_whole(three):
    run({**QUICK, "pairs": "incast"}, where=three)
    journal = Path("fabcheck-results/journal.jsonl")
    journal.write_text(journal.read_text().replace('"status":"pass"', '"status":"fail"', 1))
    fabcheck("run", "s.yaml", *three, "--rerun", "fabcheck-results")
    assert ends(reports()["results"]) == ["ab", "ac"]


def test_rerun_refuses_to_leave_a_failure_out():
    run(TOO_SLOW, where=LOCAL, status=1)
    told = fabcheck("run", "smoke", *LOCAL, "--rerun", "fabcheck-results", status=2).stderr
    assert "is of no case here" in told and verdicts(reports()["results"]) == [SLOW]


def test_for_repeats_the_plan_under_new_ids():
    first, *later = run(QUICK, where=[*LOCAL, "--for", "2s"])
    assert [each["id"] for each in later[:2]] == [first["id"] + "#2", first["id"] + "#3"]
    assert reports()["complete"] and reports()["duration_ns"] >= 2e9


def test_fail_fast_stops_and_says_so():
    results = run(QUICK, TOO_SLOW, QUICK, where=[*LOCAL, "--fail-fast"], status=1)
    assert verdicts(results) == [PASS, SLOW] and "--fail-fast" in reports()["incomplete_reason"]


def test_set_wins_over_the_scenario_and_is_in_the_command_that_repeats():
    (result,) = run({**QUICK, "size": [1, 2]}, where=[*LOCAL, "--set", "size=1k"])
    assert result["params"]["size"] == 1024 and " --set size=1k " in result["reproduce"]
    for setting, part in [("sise=1", "did you mean 'size'?"), ("mtu=512", "none of these tests")]:
        assert part in fabcheck("run", "s.yaml", *LOCAL, "--set", setting, status=2).stderr


def test_a_slow_night_sets_no_new_baseline():
    entry = {**QUICK, "expect": {"min_vs_baseline": "50%"}}
    run(entry, where=LOCAL)
    path = Path("fabcheck-results/results.json")
    report = json.loads(path.read_text())
    report["results"][0]["metrics"]["bandwidth_bps"] = 10**14
    path.write_text(json.dumps(report, indent=2).replace("\n", "\r\n"), encoding="utf-8-sig")
    for _ in range(2):
        (result,) = run(entry, where=[*LOCAL, "--baseline", path], status=1)
        assert verdicts([result]) == [SLOW] and "min_vs_baseline wants 50 Tb/s" in result["message"]
    fabcheck("run", "s.yaml", *LOCAL, "--rerun", "fabcheck-results", "--out", "again", status=1)
    assert "only the failures" in Path("again/summary.md").read_text()
    (new,) = run({**entry, "size": 7}, where=[*LOCAL, "--baseline", path])
    assert "the baseline has no figure" in new["warnings"][-1]

    path.write_text(path.read_text()[:-9])
    assert "not a whole" in fabcheck("run", "s.yaml", *LOCAL, "--baseline", path, status=2).stderr


def test_a_bound_that_no_pair_meets_blames_the_rail_and_no_host(three):
    run({**TOO_SLOW, "pairs": "all"}, where=three, status=1)
    assert [(each["host"], each["failures"]) for each in reports()["suspects"]] == [(None, 3)]


def test_peers_are_the_median_and_one_pair_has_none(three):
    entry = {**QUICK, "expect": {"min_vs_peers": "0.0001%"}}
    results = run({**entry, "pairs": "all"}, where=three)
    median = sorted(result["metrics"]["bandwidth_bps"] for result in results)[1]
    assert [each["peers"]["bandwidth_bps"] for each in results] == [pytest.approx(median, 0.01)] * 3
    assert all("it is in most of the pairs" in each["warnings"][-1] for each in results)
    assert "it has no peers" in run(entry, where=LOCAL)[0]["warnings"][-1]


def test_an_excluded_host_is_recorded_and_the_other_pairs_stay(three):
    entry = {**QUICK, "pairs": "ring"}
    assert ends(run(entry, where=three)) == ["ab", "bc", "ca"]
    assert ends(run(entry, where=[*three, "--exclude", "b"])) == ["ca"]
    assert reports()["excluded"] == ["b"] and reports()["untested"][0]["state"] == "excluded"
    assert "--exclude" in fabcheck("run", "s.yaml", *three, "--exclude", "d", status=2).stderr


def test_wait_outlasts_an_agent_that_is_still_starting(background, key):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        address = "127.0.0.1:%d" % free.getsockname()[1]
        where = ["--hosts", address, "--key-file", key, "--wait"]
        assert verdicts(run(QUICK, where=[*where, "1s"], status=3))[0][1] == "agent-unreachable"
        waiting = background("run", "s.yaml", *where, "2m", stderr=subprocess.STDOUT)
        assert "0 busy, 1 not reached" in waiting.line()
    background("agent", "--key-file", key, "--listen", address)
    assert waiting.wait() == 0


def test_a_lost_host_costs_its_own_results_and_is_the_one_suspect(background, key):
    agents = [background("agent", "--key-file", key, "--listen", "127.0.0.1:0") for _ in range(4)]
    hosts = [each.line().split()[-1] for each in agents]
    path = scenario({**QUICK, "pairs": "all"})
    running = background("run", path, "--hosts", ",".join(hosts), "--key-file", key, "--for", "2m")
    assert running.line().startswith("PASS")
    agents[3].end()
    journal = Path("fabcheck-results/journal.jsonl")
    eventually(lambda: len(re.findall('"status":"error"', journal.read_text())) > 12)
    running.process.terminate()
    assert running.wait() == 3
    for result in reports()["results"]:
        assert result["cause"] in [None, "interrupted"] or hosts[3] in result["id"]
    assert [(each["host"], each["cause"]) for each in reports()["suspects"]] == [
        (hosts[3], "agent-lost")
    ]
