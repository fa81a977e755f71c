"""The runs that release 8a2a981 stored: their reports, and their use by --baseline and --rerun.

The data in a report is held. fabcheck's own words around it may change.
"""

import json
import re
import shutil
from xml.etree import ElementTree

import pytest
import stored
from harness import fabcheck, reports
from stored import INPUTS, STORED

RUNS = STORED / "runs"
LAB = ["lab1", "lab2", "lab3"], {"rxe0": "rxe0"}


def load(path):
    return json.loads(path.read_text())


def records(run):
    return [json.loads(line) for line in (run / "journal.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module", params=sorted(RUNS.iterdir()), ids=lambda run: run.name)
def folders(request, tmp_path_factory):
    """The release's reports, and ours of the same journal."""
    before, now = request.param, tmp_path_factory.mktemp("run")
    shutil.copy(before / "journal.jsonl", now)
    fabcheck("report", now, status=int((before / "exit-status").read_text()))
    return before, now


def text_of(folder, name):
    """Without the reason that the reporter words itself for a journal that has no end."""
    text = (folder / name).read_text()
    if "end" in records(folder)[-1]:
        return text
    reason = load(folder / "results.json")["incomplete_reason"]
    assert reason
    return text.replace("&apos;", "'").replace("&#39;", "'").replace(reason, "REASON")


def kind_of(suspect):
    """What the release's schema says that a suspect is."""
    if suspect["host"]:
        return "port" if suspect["device"] else "host"
    return "pair" if "between" in suspect else "rail"


def test_results_json_has_the_same_members(folders):
    reports(folders[1])
    before, now = (json.loads(text_of(folder, "results.json")) for folder in folders)
    kinds = [each.pop("kind") for each in now["suspects"]]
    assert kinds == [kind_of(each) for each in before["suspects"]]
    assert {key: now.get(key) for key in before} == before
    assert (now["watch"], now["coverage"]) == ([], None)


def junit_data(folder):
    """Every element with its attributes, and each line of its text without a leading label."""
    for element in ElementTree.fromstring(text_of(folder, "junit.xml")).iter():
        if element.get("type") in ["incomplete", "nothing-passed"]:
            yield element.tag, element.get("type")
        else:
            # The release did not say whether a suspect is confirmed.
            lines = re.sub("\nConfirmed: (yes|no)$", "", (element.text or "").strip()).splitlines()
            yield element.tag, element.attrib, [re.sub("^[A-Z][a-z ]*: ", "", x) for x in lines]


def test_junit_has_the_same_cases_counts_and_texts(folders):
    before, now = (list(junit_data(folder)) for folder in folders)
    assert now == before


def summary_data(folder):
    """Of each line: its list marker, its code spans, its numbers, and the words that judge."""
    text = text_of(folder, "summary.md")
    # The release did not say what was proved, and counted a known failure among the failed too.
    text = re.sub(r"\*\*(Not checked|Proved)\*\*\n\n(- .*\n)+", "", text)
    text = re.sub(r"; \d+ of the failures and errors \w+ known", "", text)
    text = re.sub(
        r"(\d+) failed, (\d+) known failures?", lambda m: f"{int(m[1]) + int(m[2])}", text
    )
    for line in filter(None, text.splitlines()):
        facts = r"^ *- |`[^`]*`|\d+(?:\.\d+)?|Passed|Failed|Not proven|Incomplete|\bconfirmed"
        yield re.findall(facts, line)


def test_the_summary_has_the_same_lines_and_figures(folders):
    before, now = (list(summary_data(folder)) for folder in folders)
    assert now == before


def test_the_page_has_the_same_data(folders):
    before, now = load(folders[0] / "page-data.json"), stored.page_data(folders[1] / "report.html")
    for row, result in zip(before["rows"], load(folders[0] / "results.json")["results"]):
        row.append(result)
    assert all(each.pop("test") for each in now["cases"])
    assert {key: now.get(key) for key in before} == before


def run_after(*words):
    return stored.run_on_dead_hosts(*LAB, INPUTS / "nightly.yaml", *words)


def speeds(results, member):
    return {each["id"]: each[member].get("bandwidth_bps") for each in results if member in each}


def test_a_stored_run_is_a_baseline():
    results = load(RUNS / "first-night/results.json")["results"]
    passes = [each for each in results if each["status"] == "pass"]
    found = speeds(run_after("--baseline", RUNS / "first-night"), "baseline")
    assert found == speeds(passes, "metrics") and len(set(found.values()) - {None}) >= 3


def test_a_stored_failure_hands_on_the_baseline_that_it_was_compared_with():
    results = load(RUNS / "second-night/results.json")["results"]
    failed = speeds([each for each in results if each["status"] == "fail"], "baseline")
    passed = speeds([each for each in results if each["status"] == "pass"], "metrics")
    assert any(failed.values()) and any(passed.values())
    baseline = RUNS / "second-night/results.json"
    assert speeds(run_after("--baseline", baseline), "baseline") == failed | passed


def test_the_failures_of_a_stored_run_are_run_again():
    results = load(RUNS / "second-night/results.json")["results"]
    failed = [each for each in results if each["status"] == "fail"]
    again = run_after("--rerun", RUNS / "second-night", "--known-failures", INPUTS / "known.yaml")
    assert len(failed) == 3
    for member in ["known_failure", "baseline"]:
        before, now = ({each["id"]: each.get(member) for each in run} for run in [failed, again])
        assert now == before
