"""Records the options, keys, flags and ids that tests/stored keeps, from the release in FABCHECK.

usage: record_interface.py FOLDER, in which inputs/ exists.
"""

import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import stored
from harness import FABCHECK, fabcheck

FOLDER = Path(sys.argv[1]).resolve()
# For a flag's value, the first of these that it takes.
VALUES = "3 8 512 4096 239.1.2.3 ff12:401b::1 ipv6 ib udp cmp_and_swap".split()
# Some values are allowed only beside another key.
COMPANIONS = ["", ", connect: cm", ", size: 512", ", echo: true", ", count: 1"]
FOR_KEYS = {
    "size": ["8", "1KiB"],
    "repeat": ["2"],
    "group": ["239.1.2.3", "ff15::1"],
    "pkey": ["0x0001", "0xffff"],
    "max_loss": ["3", "0.1%"],
    "min_bandwidth": ["180Gb/s", "90%"],
}


def write(name, lines):
    (FOLDER / name).parent.mkdir(exist_ok=True)
    (FOLDER / name).write_text("".join(f"{line}\n" for line in lines))


def is_planned(entry):
    Path("try.yaml").write_text(f"tests: [{entry}]")
    return subprocess.run([FABCHECK, "plan", "try.yaml"], capture_output=True).returncode == 0


def first_planned(entries):
    return list(itertools.islice(filter(is_planned, entries), 1))


def options():
    commands = re.findall(r"^  (\w+) ", fabcheck("--help").stdout, re.M)
    commands += re.findall(r"fabcheck (lab \w+)", fabcheck("lab", "--help").stdout)
    for command in commands:
        yield command
        shown = fabcheck(*command.split(), "--help").stdout
        for name, value, rest in re.findall(r"^  (--[a-z-]+)(\[=| [A-Z])?(.*)", shown, re.M):
            twice = [FABCHECK, *command.split(), f"{name}=a", f"{name}=b", "--help"]
            repeats = subprocess.run(twice, capture_output=True).returncode == 0
            kind = {"": "flag", "[=": "optional-value"}.get(value, "value")
            yield f"{command} {name} {'values' if repeats else kind}"


def values_of(key, allowed):
    """Each word of a choice, or both ends of a range."""
    if key in FOR_KEYS:
        return FOR_KEYS[key]
    return re.split(", | or | to ", allowed.split("such as ")[-1])


def entries_with_each_key(test):
    shown = fabcheck("tests", test).stdout
    for expect, key, allowed in re.findall(r"^  (expect: )?(\w+): ([^;\n]*)", shown, re.M):
        values = values_of(key, allowed)
        # Every test has the same causes, so one test lists them all.
        values = values[:1] if key == "cause" and test != "rdma_client" else values
        member = f"expect: {{{key}: %s}}" if expect else f"{key}: %s"
        entries = [f"{{test: {test}, {member}{companion}}}" for companion in COMPANIONS]
        together = f"[{', '.join(values)}]"
        found = first_planned(entry % together for entry in entries) or [
            each for value in values for each in first_planned(entry % value for entry in entries)
        ]
        assert found, (test, key)
        yield from found


def stock_flags(test):
    """Each spelling of each flag, with its word if it is one of a choice; and if it is refused."""
    shown = fabcheck("tests", test).stdout
    lists = [(False, each) for each in re.findall(r"; stock flag (.*)", shown)]
    for head, rest in re.findall(r"^Stock flags that ([^:]*): (.*)\.$", shown, re.M):
        lists.append((head == "are refused", re.sub(r" \([^)]*\)", "", rest)))
    lists += [(False, "-a, --all")] * ("\n-a takes" in shown)
    lists += [(False, "-S all")] * ("-S all" in shown)
    flags = [(refused, flag) for refused, each in lists for flag in re.split("[;,] ", each)]
    return list(dict.fromkeys(flags))


def command_lines(test, refused_lines):
    # Without a count these three sweep over many sizes.
    sweeps = test in ["udpong", "rstream", "riostream"]
    yield f"{{command: {test}}}"
    for refused, flag in stock_flags(test):
        start = f"{test} -C 1" if sweeps and flag not in ["-C", "-S all"] else test
        # A value must be taken as one, and not as the server's name.
        start += " server" if is_planned(f"{{command: {start} server}}") else ""
        if refused:
            refused_lines.append(f"{start} {flag}")
            continue
        tries = itertools.product(["", " -s 512"], ["", *VALUES])
        lines = (f"{start}{size} {flag} {value}".strip() for size, value in tries)
        found = first_planned(f"{{command: {line}}}" for line in lines)
        assert found, (test, flag)
        yield from found


def record():
    write("options.txt", options())
    listed = re.findall(r"^(\w+)(?:, also (\w+))?$", fabcheck("tests").stdout, re.M)
    tests = [name for name, _ in listed]
    entries = [entry for test in tests for entry in entries_with_each_key(test)]
    write("inputs/every-key.yaml", ["name: k", "tests:", *(f"  - {each}" for each in entries)])
    refused = []
    lines = [line for test in tests for line in command_lines(test, refused)]
    write("inputs/every-flag.yaml", ["name: f", "tests:", *(f"  - {x}" for x in lines)])
    write("refused-flags.txt", refused)

    names = ["every-key", "every-flag", "spellings"]
    for path in [*FOLDER.glob("inputs/shipped/*"), *(FOLDER / f"inputs/{x}.yaml" for x in names)]:
        write(f"ids/{path.stem}.txt", stored.planned_cases(path))
    for name in ["inventory", "names-only"]:
        write(f"ids/{name}.txt", stored.planned_pairs(FOLDER / f"inputs/{name}.yaml"))
    write("ids/patterns.txt", stored.ids_of_patterns())
    defaults = stored.defaults_of([name for names in listed for name in names if name])
    write("defaults.jsonl", (json.dumps({name: each}) for name, each in defaults.items()))


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    record()
