"""The commands, options, keys, flags and ids of release 8a2a981. A later one may only add to them.

tests/unit/test_release.c holds its causes.
"""

import json
import re

import jsonschema
import pytest
import stored
import yaml
from harness import closed_port, fabcheck, is_unknown_flag, schema
from stored import INPUTS, STORED


def lines(name):
    return (STORED / name).read_text().splitlines()


def parses(command, *words, status=0):
    """The parser reads from the left, so it reaches --help only if it has taken all before it."""
    shown = fabcheck(*command.split(), *words, "--help", status=status).stdout
    assert shown.startswith(f"usage: fabcheck {command}") == (status == 0)


@pytest.mark.parametrize("line", lines("options.txt"))
def test_a_command_and_its_option_are_parsed_as_before(line):
    command, option, kind = re.fullmatch(r"([a-z ]+?)(?: (--\S+) (\S+))?", line).groups()
    if not option:
        parses(command)
        parses(command, "--no-such-option", status=2)
        return
    parses(command, option, status=2 if kind.startswith("value") else 0)
    parses(command, f"{option}=a", status=2 if kind == "flag" else 0)
    if kind.startswith("value"):
        parses(command, option, "a")
    if kind == "values":
        parses(command, option, "a", option, "b")


def test_the_short_forms_of_help_and_the_version():
    assert fabcheck("help").stdout == fabcheck("-h").stdout == fabcheck("--help").stdout != ""
    assert fabcheck("run", "-h").stdout == fabcheck("run", "--help").stdout
    assert re.fullmatch(r"fabcheck \d+\.\d+\.\d+\n", fabcheck("--version").stdout)


SHIPPED = sorted(INPUTS.glob("shipped/*.yaml"))
OTHERS = [INPUTS / f"{name}.yaml" for name in ["every-key", "every-flag", "spellings"]]


@pytest.mark.parametrize("path", SHIPPED + OTHERS, ids=lambda path: path.stem)
def test_a_stored_scenario_has_the_same_cases(path):
    assert stored.planned_cases(path) == lines(f"ids/{path.stem}.txt")


@pytest.mark.parametrize("name", [path.stem for path in SHIPPED])
def test_a_shipped_scenario_has_lost_no_id(name):
    def ids(cases):
        return {case.split()[0] for case in cases}

    assert ids(stored.planned_cases(name)) >= ids(lines(f"ids/{name}.txt")) != set()


def test_each_test_keeps_its_names_and_its_defaults():
    before = {}
    for line in lines("defaults.jsonl"):
        before |= json.loads(line)
    now = stored.defaults_of(list(before))
    assert {name: {key: now[name].get(key) for key in before[name]} for name in before} == before


def test_each_pairing_pattern_gives_the_same_ids():
    assert sorted(stored.ids_of_patterns()) == sorted(lines("ids/patterns.txt"))


@pytest.mark.parametrize("name", ["inventory", "names-only"])
def test_a_stored_inventory_gives_the_same_pairs(name):
    path = INPUTS / f"{name}.yaml"
    assert stored.planned_pairs(path) == lines(f"ids/{name}.txt")
    jsonschema.validate(yaml.safe_load(path.read_text()), schema("inventory"))


def test_a_stock_flag_for_a_missing_feature_is_refused_and_never_ignored():
    """A release that gains the feature takes the line out of this file."""
    for tool, *words in map(str.split, lines("refused-flags.txt")):
        flag = [word for word in words if word.startswith("-")][-1]
        told = fabcheck("plan", "--", tool, *words, status=2).stderr
        assert flag in told and not is_unknown_flag(told, tool, flag)


def test_the_exit_statuses_of_a_run(key):
    """test_release_runs.py has those of `report`."""
    line = ["--", "rstream", "-T", "s", "-C", "1", "-I", "1"]
    fabcheck("run", "--local", *line, status=0)
    fabcheck("run", "--local", "--set", "max_latency_p50=1ns", *line, status=1)
    fabcheck("run", "--local", "--set", "count=0", *line, status=2)
    with closed_port() as address:
        for command in [["run", "smoke"], ["plan", "smoke"], ["doctor"]]:
            fabcheck(*command, "--hosts", address, "--key-file", key, status=3)
