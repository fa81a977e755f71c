"""summary.md, as GitHub's own Markdown parser reads it; and hostile text in the other formats."""

import json
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import journals
from harness import check_junit_schema
from journals import MARKUP, all_pairs, host, report, result, suspect


def rendered():
    extensions = "-e table -e autolink -e strikethrough".split()
    html = subprocess.check_output(["cmark-gfm", "--unsafe", *extensions, "summary.md"], text=True)
    return ElementTree.fromstring(f"<div>{html}</div>")


def test_it_has_the_verdict_the_suspects_and_the_gravest_cause_first():
    others = [
        result("b", "c", "s/x", cause="unsupported", status="skip"),
        result("b", "c", "s/y", cause="port-down", known_failure="cable"),
        result("b", "c", "s/z", cause="agent-lost", status="error"),
        result("b", "c", "s/w", warnings=["odd"]),
    ]
    results = [*others, *all_pairs("abc", corrupt="a")]
    report(map(host, "abc"), results, [suspect("a", "data-corruption")], status=1)
    assert (
        "".join(rendered().itertext()).split()
        == """
        fabcheck: Failed. 2 passed, 3 failed, 1 skipped, 1 error in 1 s;
        1 of the failures and errors is known.
        s on 3 hosts, from 2026-01-05T02:00:00Z.
        Suspects
        a:mlx5_0:1: data-corruption, in 3 results, confirmed
        Causes
        2 failed: data-corruption, first in s/bw/a:mlx5_0:1+b:mlx5_0:1 message of a+b
        1 error: agent-lost, in s/z/b:mlx5_0:1+c:mlx5_0:1 message of b+c
        1 known: port-down, in s/y/b:mlx5_0:1+c:mlx5_0:1 cable
        1 skipped: unsupported
        1 passed with a warning: odd
        The details are in report.html.
    """.split()
    )


def test_it_fits_a_chat_message_and_counts_what_it_leaves_out():
    long = "\u20ac" * 500
    words = {"scenario": long, "message": long, "warnings": [long]}
    results = [result(long, "b", long, cause=f"{n}{long}", **words) for n in range(200)]
    results.append(result("a", "b", warnings=[long]))
    suspects = [suspect(f"{n}{long}", long) for n in range(500)]
    report([], results, suspects, 1, header={"started": long}, complete=False, reason=long)
    assert len(Path("summary.md").read_text(encoding="utf-8").encode()) <= 3000
    for items, total in zip(rendered().findall("ul"), [500, 200], strict=True):
        assert len(items) > 1 and items[-1].text == f"and {total - len(items) + 1} more"


def test_any_text_stays_text_in_markdown_xml_json_and_the_terminal():
    shown = journals.report_of_hostile_text()
    assert MARKUP in shown and not set("\x1b\r\x07") & set(shown)
    page = rendered()
    assert {each.tag for each in page.iter()} == {"div", "p", "strong", "code", "ul", "li"}
    assert sum(each.text.startswith(MARKUP) for each in page.iter("code")) == 10
    check_junit_schema("junit.xml")
    assert MARKUP in list(ElementTree.parse("junit.xml").iter("failure"))[-1].text
    stored = json.loads(Path("results.json").read_text(encoding="utf-8"))
    assert stored["hosts"][0]["kernel"].startswith(MARKUP)
