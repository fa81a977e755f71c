"""`fabcheck lab exec`, and what a guest can and cannot reach."""

import random
from pathlib import Path

from harness import fabcheck, guest, mentions, refusal


def test_words_streams_and_the_exit_status_get_through():
    script = 'printf "%s|" "$@"; uname -n >&2; exit 7'
    done = fabcheck(
        "lab", "exec", "lab2", "--", "sh", "-c", script, "-", "a b", "$x", "--help", status=7
    )
    assert (done.stdout, done.stderr) == ("a b|$x|--help|", "lab2\n")
    assert mentions(fabcheck("lab", "exec", "lab1", "absent", status=127).stderr, "absent")
    assert mentions(refusal("lab", "exec", "lab3", "true"), "lab3", "lab1", "lab2")


def test_binary_data_goes_in_and_comes_out_whole():
    data = random.Random(1).randbytes(300_001)
    assert fabcheck("lab", "exec", "lab1", "cat", input=data, text=False).stdout == data


def test_a_guest_sees_edits_of_the_hosts_files_and_keeps_its_own_to_itself():
    for text in ["first", "second, and longer"]:
        Path("note").write_text(text)
        assert guest("lab1", "cat note") == text
    guest("lab1", "echo changed >note; touch new")
    assert Path("note").read_text() == text and not Path("new").exists()


def test_a_guest_has_no_route_out():
    routes = guest("lab1", "ip -4 route; ip -6 route")
    assert "198.18.0.0/24" in routes and "default" not in routes
