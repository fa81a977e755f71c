"""A whole fabric, and the ports that its faults are pinned on."""

import shlex

import pytest
from fabric import RESULTS, accept, fabric_lab, pairs, suspects  # noqa: F401
from harness import PASS, fabcheck, reports, run, verdicts

SLOW = ("fail", "below-threshold")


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


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_weak_spine_fails_the_bisection_though_each_pair_is_fast_alone():
    entry = {"test": "ib_write_bw", "pairs": "bisection", "size": "4k", "tx_depth": 2}
    entry |= {"duration": "500ms", "ack_timeout": 19, "expect": {"min_bandwidth": "600kb/s"}}
    results = run(entry, where=["--lab", "--lab-fault=rate=1200kb/s,only=data"], status=1)
    assert verdicts(results) == [SLOW] * 4
    assert suspects(reports()) == [(None, None, "below-threshold")] * 2
    assert all("fast alone" in each["message"] for each in reports()["suspects"])
    fabcheck(*shlex.split(results[0]["reproduce"])[1:], status=1)
    assert verdicts(reports()["results"]) == [SLOW] * 4


@pytest.mark.slow
def test_the_port_that_is_down_is_named_until_it_is_excluded(change):
    change("lab4", "ip link set eth1 down", port_up(1))
    _, report = accept("--lab", status=1)
    assert suspects(report) == [("lab4", "rxe1", "port-down")]

    before = run("rdma_client", status=1)
    assert {"lab3:rxe1+lab4:rxe1", "lab1:rxe1+lab3:rxe1"} < set(pairs(before))
    after = run("rdma_client", where=["--lab", "--exclude", "lab4:rxe1"])
    assert pairs(after) == [pair for pair in pairs(before) if "lab4:rxe1" not in pair]
    assert reports()["untested"][0]["state"] == "excluded"


@pytest.mark.slow
def test_a_port_whose_only_partner_is_excluded_is_listed_as_untested():
    assert len(run("rdma_client", where=["--lab=2", "--exclude", "lab2:rxe1"])) == 1
    untested = [(each["host"], each["device"], each["state"]) for each in reports()["untested"]]
    assert untested == [("lab2", "rxe1", "excluded"), ("lab1", "rxe1", "no partner")]


@pytest.mark.slow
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


@pytest.mark.slow
def test_other_rails_an_incast_and_a_list():
    entry = {"test": "ib_write_bw", "count": 5, "size": 100}
    listed = [{"server": "lab3", "client": "lab1:eth1"}]
    results = run(
        {**entry, "rails": "cross"}, {**entry, "pairs": "incast"}, {**entry, "pairs": listed}
    )
    assert pairs(results[:4])[:2] == ["lab1:rxe0+lab2:rxe1", "lab1:rxe1+lab2:rxe0"]
    assert {result["endpoints"][0]["host"] for result in results[4:10]} == {"lab1"}
    assert pairs(results[10:]) == ["lab3:rxe1+lab1:rxe1"]


@pytest.mark.slow
def test_a_round_starts_together_however_long_one_pair_takes_to_connect():
    entry = {"test": "ucmatose", "count": 1, "size": 77}
    where = ["--lab", "--lab-fault=delay=300ms,guest=lab4,only=cm", "--device=rxe0"]
    assert all(result["duration_ns"] > 600e6 for result in run(entry, where=where))
