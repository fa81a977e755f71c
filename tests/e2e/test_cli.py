"""The command line, the installed tree, and the files that are made from the parameter table."""

import errno
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, doctor, fabcheck, mentions, refusal


@pytest.mark.parametrize(
    "words, data",
    [
        ("", "usage: run plan"),
        ("rnu", "rnu run"),
        ("run smoke", "--hosts --ssh --lab --local"),
        ("run --local", "smoke --"),
        ("run smok --local", "smok acceptance ack-timeouts burn-in man-pages qos smoke"),
        ("run smoke --lab 4", "--lab=4"),
        ("run smoke --lab=0", "--lab 1 64"),
        ("run smoke --lab --local", "--hosts --ssh --lab --local"),
        ("run smoke --host a", "--host --hosts"),
        ("run smoke --hosts a", "--key-file"),
        ("run smoke --hosts a:99999 --key-file k", "a:99999 65535"),
        ("run smoke --hosts n[1-9000] --key-file k", "8,192"),
        ("run smoke --hosts a --key-file absent", "absent"),
        ("run smoke --local --out", "--out"),
        ("run smoke --local --seed x", "--seed 4294967295 x"),
        ("run --local ucmatose -c 4", "-c --"),
        ("run --local -- ucmatose -c 0", "-c connections 1 16384"),
        ("run smoke --local --lab-fault cut", "--lab-fault --lab"),
        ("agent", "--key-file"),
        ("report absent", "absent/journal.jsonl"),
        ("tests ucmatos", "ucmatos ucmatose"),
    ],
)
def test_bad_usage_is_named_and_nothing_is_written(words, data):
    assert mentions(refusal(*words.split()), *data.split())
    assert not os.listdir()


@pytest.mark.parametrize(
    "command",
    ["run", "plan", "tests", "doctor", "report", "agent", "keygen", "lab", "lab up", "lab exec"],
)
def test_every_command_has_help(command):
    assert fabcheck(*command.split(), "--help").stdout.startswith(f"usage: fabcheck {command}")


def test_tests_lists_them_and_shows_one_by_either_name():
    listed = re.findall(r"^(\w+)(?:, also|$)", fabcheck("tests").stdout, re.M)
    assert {"rdma_client", "udpong", "cmtime"} <= set(listed)
    assert re.search(rf"\b{len(set(listed))} \[?tests", (ROOT / "README.md").read_text())
    size = re.search("^ *size:.*", fabcheck("tests", "rdma_server").stdout, re.M)[0]
    assert mentions(size, "1 B", "1 GiB", 16)


@pytest.mark.parametrize(
    "option, path", [("--schema", "schemas/scenario.schema.json"), ("--markdown", "docs/tests.md")]
)
def test_generated_files_are_in_step_with_the_table(option, path):
    assert (
        fabcheck("tests", option).stdout == (ROOT / path).read_text()
    ), f"run: fabcheck tests {option} >{path}"


def test_keygen_makes_private_keys_and_overwrites_none(key):
    first = Path(key).read_text()
    assert os.stat(key).st_mode & 0o777 == 0o600
    assert os.strerror(errno.EEXIST) in refusal("keygen", key)
    fabcheck("keygen", "other")
    assert Path(key).read_text() == first != Path("other").read_text()


def test_an_installed_tree_finds_its_own_scenarios_after_a_move():
    install = ["cmake", "--install", os.environ["FABCHECK_BUILD"], "--prefix", "first"]
    subprocess.run(install, check=True, capture_output=True)
    shutil.move("first", "moved tree")
    shipped = Path("moved tree/share/fabcheck/scenarios")
    (shipped / "only-here.yaml").write_text("tests: [ucmatose]")
    os.symlink("moved tree/bin/fabcheck", "link")
    os.mkdir("smoke")
    planned = fabcheck("plan", "smoke", "only-here", program="./link").stdout
    assert "smoke/rdma_client" in planned and "only-here/ucmatose" in planned


def test_a_build_without_tests_looks_for_no_test_dependency():
    configure = ["cmake", "-S", ROOT, "-B", "plain", "-DBUILD_TESTING=OFF"]
    subprocess.run(configure, check=True, capture_output=True)
    cache = Path("plain/CMakeCache.txt").read_text()
    assert "libcjson" in cache and not re.search("cmocka_|PYTEST:", cache)


def test_the_doctor_is_useful_on_any_machine():
    has_device = any(Path("/sys/class/infiniband").glob("*"))
    shown = subprocess.run([os.environ["FABCHECK"], "doctor"], capture_output=True, text=True)
    report = doctor(status=shown.returncode)
    (host,) = report["hosts"]
    assert host["kernel"] == os.uname().release and host["kernel"] in shown.stdout
    assert bool(host["ports"]) == has_device
    if not has_device:
        assert (shown.returncode, report["findings"][0]["cause"]) == (1, "no-device")
    assert all(finding["message"] in shown.stdout for finding in report["findings"])


def test_the_page_of_causes_has_a_row_for_each():
    table = (ROOT / "engine/base/cause.c").read_text()
    causes = set(re.findall(r'{"([a-z-]+)", STATUS_[FSE]', table))
    rows = set(re.findall(r"^\| `([a-z-]+)` \|", (ROOT / "docs/causes.md").read_text(), re.M))
    assert rows - {"rdma", "ip", "cm"} == causes
