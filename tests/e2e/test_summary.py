"""summary.md, as GitHub's own Markdown parser reads it; and hostile text in the other formats."""

import json
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import journals
from harness import check_junit_schema, mentions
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
    page = rendered()
    headline = "".join(page[0].itertext())
    assert "Failed" in headline and re.findall(r"\d+", headline) == [*"221111"]
    assert [each.text for each in page.iter("code")] == [
        *["s", "2026-01-05T02:00:00Z"],
        *["a:mlx5_0:1", "data-corruption"],
        *["data-corruption", "s/bw/a:mlx5_0:1+b:mlx5_0:1", "message of a+b"],
        *["agent-lost", "s/z/b:mlx5_0:1+c:mlx5_0:1", "message of b+c"],
        *["port-down", "s/y/b:mlx5_0:1+c:mlx5_0:1", "cable"],
        *["unsupported", "odd", "report.html"],
    ]
    (named,), causes = page.findall("ul")
    assert mentions(named[-1].tail, 3, "confirmed")
    assert [each.text.split()[0] for each in causes] == [*"2111"]


def test_it_fits_a_chat_message_and_counts_what_it_leaves_out():
    long = "\u20ac" * 500
    words = {"scenario": long, "message": long, "warnings": [long]}
    results = [result(long, "b", long, cause=f"{n}{long}", **words) for n in range(200)]
    results.append(result("a", "b", warnings=[long]))
    suspects = [suspect(f"{n}{long}", long) for n in range(500)]
    report([], results, suspects, 1, header={"started": long}, complete=False, reason=long)
    assert len(Path("summary.md").read_text(encoding="utf-8").encode()) <= 3000
    for items, total in zip(rendered().findall("ul"), [500, 200], strict=True):
        assert len(items) > 1 and mentions(items[-1].text, total - len(items) + 1)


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
