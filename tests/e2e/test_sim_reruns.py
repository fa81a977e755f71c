"""Running again, and failures that are known: --rerun, --for, --fail-fast, --known-failures."""

import json
from pathlib import Path

from harness import PASS, fabcheck
from sim import SLOW, WRITE, World, pairs, two_leaves

ALL = {**WRITE, "pairs": "all", "expect": {"min_bandwidth": "85%"}}
SLOW_PORT = {"fault": "slow", "rate": "100Gb/s", "port": "h2:d0"}
OF_H2 = ["h1:d0+h2:d0", "h2:d0+h3:d0", "h4:d0+h2:d0"]
AGAIN = ["--rerun", "fabcheck-results"]


def ids(results):
    return sorted(result["id"] for result in results)


def known(*globs):
    Path("k.yaml").write_text(json.dumps([{"id": each, "reason": "ticket <42>"} for each in globs]))
    return ["--known-failures", "k.yaml"]


def test_rerun_takes_the_failures_and_nothing_else_until_they_are_mended():
    first = World(SLOW_PORT, rails=2).run("rdma_client", ALL, status=1)
    assert pairs(first.failed) == OF_H2
    still = World(SLOW_PORT, rails=2).run_scenario("s.yaml", *AGAIN, status=1)
    assert still.verdicts == [SLOW] * 3 and still.suspects == first.suspects
    mended = World(rails=2).run_scenario("s.yaml", *AGAIN)
    assert ids(mended.results) == ids(first.failed) and mended.verdicts == [PASS] * 3
    World(rails=2).fabcheck("run", "s.yaml", *AGAIN, status=2)


def test_rerun_takes_the_errors_of_a_host_that_was_lost():
    first = World({"fault": "agent-killed", "host": "h2", "start": "500ms"}).run(ALL, status=3)
    again = World().run_scenario("s.yaml", *AGAIN)
    assert pairs(again.results) == pairs(first.failed) == OF_H2


def test_rerun_takes_a_load_whole():
    assert len(World(SLOW_PORT).run({**ALL, "pairs": "bisection"}, status=1).failed) == 1
    assert two_leaves().run_scenario("s.yaml", *AGAIN, status=1).verdicts == [SLOW] * 2


def test_rerun_refuses_to_leave_a_failure_out():
    first = World(SLOW_PORT).run(ALL, status=1)
    World().fabcheck("run", "smoke", *AGAIN, status=2)
    assert json.loads(Path("fabcheck-results/results.json").read_text()) == first.report


def test_for_repeats_the_plan_under_new_ids_and_meets_a_fault_that_comes_late():
    world = World({"fault": "corrupting", "start": "45m", "for": "1ms"}, hosts=2)
    run = world.run(
        {**WRITE, "duration": "10m", "verify": "all"}, options=["--for", "1h"], status=1
    )
    first = run.results[0]["id"]
    assert [each["id"] for each in run.results[1:3]] == [first + "#2", first + "#3"]
    assert run.verdicts == [PASS] * 4 + [("fail", "data-corruption")] + [PASS] * 2
    assert run.report["complete"] and 3600e9 <= run.report["duration_ns"] <= 4201e9


def test_fail_fast_starts_no_round_after_a_failure():
    run = World(SLOW_PORT, hosts=2).run("rping", ALL, "ucmatose", options=["--fail-fast"], status=1)
    assert run.verdicts == [PASS, SLOW] and not run.report["complete"]


def test_a_known_failure_is_reported_and_leaves_the_exit_status_alone():
    run = World(SLOW_PORT).run(ALL, options=known("*h2:d0:*"))
    assert [each["known_failure"] for each in run.failed] == ["ticket <42>"] * 3
    assert (run.report["known_failures"], run.suspects) == (3, [])
    fabcheck("report", "fabcheck-results")


def test_a_known_failure_excuses_no_other_port():
    world = World(SLOW_PORT, {**SLOW_PORT, "port": "h3:d1"}, rails=2)
    run = world.run(ALL, options=known("*h2:d0:*"), status=1)
    assert run.suspects == [("h3:d1", "below-threshold", True)]


def test_known_failures_alone_prove_nothing():
    assert World(SLOW_PORT, hosts=2).run(ALL, options=known("*"), status=3).verdicts == [SLOW]


def test_a_known_failure_that_passes_gets_a_warning():
    run = World().run(ALL, options=known("*h2:d0:*"))
    warned = [each for each in run.results if any("ticket <42>" in w for w in each["warnings"])]
    assert pairs(warned) == OF_H2
