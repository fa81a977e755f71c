"""Hosts given as @FILE, and files that are given as an inventory and are none."""

import json
from pathlib import Path

import pytest
from harness import refusal
from sim import WRITE, World

ANSIBLE = [
    "[gpu]\nh[1:4]\n\n[gpu:vars]\nansible_user=root\n",
    "h1 ansible_host=192.0.2.1\n",
    "all:\n  hosts:\n    h1:\n    h2:\n",
]


def world(*faults):
    made = World(*faults)
    made.where = ["--hosts", "@my hosts.txt", "--key-file", "sim.key"]
    return made


def names(run):
    return [host["name"] for host in run.report["hosts"] if not host.get("excluded")]


@pytest.mark.parametrize(
    "content",
    [
        b"# rack 1\nh1\n\n  h2  # repaired\nh[3-4]",
        b"h1 slots=8\nh2\tslots = 8 max_slots=16\nh3 max-slots=2\nh4\n",
        b"h1\nh1\nh2\nh2\nh3\nh4\nH4\n",
        b"  hosts (4):\n    h1\n    h2\n    h3\n    h4\n",
        b"\xef\xbb\xbfh1\r\nh2\r\nh3\r\nh4\r\n",
        "h1\r\nh2\r\nh3\r\nh4\r\n".encode("utf-16"),
        b"h1 # caf\xe9\rh2\rh3,h4\r",
    ],
    ids=["comments", "MPI", "PBS", "Ansible's list", "Notepad", "PowerShell", "old Mac"],
)
def test_a_file_as_people_have_it(content):
    Path("my hosts.txt").write_bytes(content)
    assert names(world().run(WRITE)) == ["h1", "h2", "h3", "h4"]


def test_exclusions_may_be_a_file_too():
    Path("my hosts.txt").write_text("h[1-4]\n")
    Path("drained").write_text("h2 # ticket 7\n")
    assert names(world().run(WRITE, options=["--exclude", "@drained"])) == ["h1", "h3", "h4"]
    Path("drained").write_text("")
    assert len(names(world().run(WRITE, options=["--exclude", "@drained"]))) == 4


def test_a_rerun_finds_the_file_from_any_folder():
    Path("my hosts.txt").write_text("h[1-4]\n")
    world({"fault": "corrupting", "port": "h2:d0"}).run(WRITE, status=1)
    header = json.loads(Path("fabcheck-results/journal.jsonl").read_text().splitlines()[0])
    assert header["run"]["options"]["where"]["hosts"] == f"@{Path('my hosts.txt').resolve()}"
    done = world().fabcheck("run", "--rerun", "fabcheck-results", "--out", "again")
    assert "another way" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    "text, told",
    [
        ("h1\nh2:8\n", "hosts:2: 'h2:8' would be the TCP port 8"),
        ("192.0.2.1 h1\n", "hosts:1: '192.0.2.1 h1' is not one host"),
        ("# none\n", "hosts names no host"),
        ("h1\n$(id)\n", "hosts:2: '$(id)'"),
        ("hosts:\n  - h1\n", "--inventory"),
        ("h1\0", "not text"),
        *((text, "ansible -i hosts all --list-hosts") for text in ANSIBLE),
    ],
)
def test_what_is_no_list_is_refused_with_its_line(text, told):
    Path("hosts").write_text(text)
    assert told in refusal("plan", "smoke", "--ssh", "@hosts", "--offline")


@pytest.mark.parametrize(
    "text, told",
    [
        ("h1 slots=8\nh2 slots=8\n", "--ssh @hosts"),
        ("h1\n", "--ssh @hosts"),
        *((text, "ansible -i hosts all --list-hosts") for text in ANSIBLE),
        ("hosts:\n", "hosts:1:"),
    ],
)
def test_as_an_inventory_it_says_what_to_type(text, told):
    Path("hosts").write_text(text)
    assert told in refusal("plan", "smoke", "--inventory", "hosts", "--offline")
