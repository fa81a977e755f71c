"""Scenario files through `fabcheck plan`."""

import re
from pathlib import Path

import jsonschema
import pytest
import yaml
from harness import FABCHECK, ROOT, fabcheck, mentions, schema

SMOKE = (ROOT / "scenarios/smoke.yaml").read_text()


def plan(text, status=0):
    Path("nightly.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return fabcheck("plan", "nightly.yaml", status=status)


def test_every_mistake_of_every_file_is_shown_in_one_pass_and_nothing_runs():
    Path("nightly.yaml").write_text(
        "tests:\n"
        "  - test: ucmatose\n"
        "    conections: 4\n"
        "    tos: [1, 300]\n"
        "  - test: rdma_clinet\n"
        "    verify: smple\n"
        "defaults: {timeout: soon}\n"
    )
    Path("empty.yaml").touch()
    told = fabcheck("run", "nightly.yaml", "smoke", "empty.yaml", "--lab", status=2).stderr
    expected = {
        "nightly.yaml:3:5": ["conections", "connections"],
        "nightly.yaml:4:14": ["tos", 0, 255, 300],
        "nightly.yaml:5:11": ["rdma_clinet", "rdma_client"],
        "nightly.yaml:6:13": ["verify", "all", "sample", "off", "smple"],
        "nightly.yaml:7:21": ["timeout", "10 ms", "24 h", "soon"],
        "empty.yaml:1:1": ["tests"],
    }
    problems = [line.split(": ", 1) for line in told.splitlines()]
    assert [place for place, _ in problems] == list(expected)
    for place, message in problems:
        assert mentions(message, *expected[place])
    assert not Path("fabcheck-results").exists()


@pytest.mark.parametrize(
    "saved",
    [
        SMOKE.replace("\n", "\r\n").encode("utf-8-sig"),
        SMOKE.encode("utf-16"),
        ("---\n" + SMOKE + "...\n").encode(),
        SMOKE.replace("8KiB", "8 kb")
        .replace("true", "Yes")
        .replace("ack_timeout", "ack-timeout")
        .encode(),
    ],
    ids=["crlf-bom", "utf-16", "markers", "spellings"],
)
def test_a_file_as_people_save_it_plans_the_same(saved):
    assert saved != SMOKE.encode()
    assert plan(saved).stdout == fabcheck("plan", "smoke").stdout


def test_another_encoding_is_named_with_its_line():
    told = plan("tests: [ucmatose]\n# caf\xe9 \n".encode("latin-1"), status=2).stderr
    assert re.match(r"nightly.yaml:2:\d+: .*UTF-8", told)


def test_plan_lists_the_tests_that_lack_a_default():
    planned = plan("defaults: {connections: 2}\ntests: [ucmatose, rdma_client]").stdout
    *cases, note, count = planned.splitlines()
    assert cases == ["nightly/ucmatose[connections=2]", "nightly/rdma_client"]
    assert mentions(note, "connections", "rdma_client") and not mentions(note, "ucmatose")
    assert mentions(count, 2)


def alias_bomb():
    lines = ["x-0: &a0 [1, 2]"]
    lines += [f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 20)]
    return "\n".join(lines)


NUMBERS = list(range(1, 256))


@pytest.mark.parametrize(
    "text, limit",
    [
        ("#" * 2**20 + "\n", "1 MiB"),
        ("tests: " + "[" * 500_000, "32"),
        (alias_bomb(), "2,000,000"),
        (
            f"tests: [{{test: ucmatose, size: {NUMBERS}, count: {NUMBERS}, tos: {NUMBERS}}}]",
            "100,000",
        ),
        ("tests: [ucmatose, {test: ucmatose, repeat: 100000}]", "100,000"),
    ],
    ids=["size", "depth", "aliases", "product", "sum"],
)
def test_input_past_a_limit_is_refused_by_name_in_little_memory(text, limit):
    assert mentions(plan(text, status=2).stderr.split(": ", 1)[1], limit)
    measured = ["-f", "%M", FABCHECK, "plan", "nightly.yaml"]
    kibibytes = int(fabcheck(*measured, program="time", status=2).stderr.split()[-1])
    assert kibibytes < 64 * 1024


def test_an_endless_file_is_refused():
    assert "1 MiB" in fabcheck("plan", "/dev/zero", status=2).stderr


def examples():
    yield from (path.read_text() for path in (ROOT / "scenarios").glob("*.yaml"))
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        yield from re.findall(r"```yaml\n(?!# (?:inventory|known))(.*?)```", page.read_text(), re.S)


def test_shipped_and_documented_scenarios_plan_and_fit_the_schema():
    jsonschema.Draft7Validator.check_schema(schema("scenario"))
    for text in examples():
        plan(text)
        jsonschema.validate(yaml.safe_load(text), schema("scenario"))


@pytest.mark.parametrize(
    "entry", ["conections: 2", "tos: 256", "mtu: 1024", "size: lots", "verify: some", "count: []"]
)
def test_the_schema_refuses_what_plan_refuses(entry):
    text = f"tests: [{{test: ucmatose, {entry}}}]"
    plan(text, status=2)
    assert not jsonschema.Draft7Validator(schema("scenario")).is_valid(yaml.safe_load(text))
