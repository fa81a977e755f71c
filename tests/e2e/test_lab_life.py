"""Labs that a run boots for itself, and the end of guests with their owner."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import KERNEL, KERNEL_OPTION, eventually, fabcheck, processes, refusal, reports


@pytest.fixture(autouse=True)
def own_folders(monkeypatch, tmp_path):
    monkeypatch.setenv("FABCHECK_LAB_DIR", str(tmp_path / "lab"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))


def test_a_run_boots_its_own_lab_without_privileges_and_leaves_nothing():
    # With no capability left, root is held to what any user may do with its own files.
    drop = ["--inh-caps=-all", "--bounding-set=-all"] if os.geteuid() == 0 else []
    words = ["run", "--lab=3", *KERNEL_OPTION, "--", "ucmatose"]
    fabcheck(*drop, "--no-new-privs", os.environ["FABCHECK"], *words, program="setpriv")
    report = reports()
    assert [result["id"].split("/")[-1] for result in report["results"]] == [
        "lab1:rxe0:1+lab2:rxe0:1",
        "lab1:rxe0:1+lab3:rxe0:1",
    ]
    assert report["hosts"][0]["kernel"].startswith(KERNEL or "")
    assert not processes("", ".") and os.listdir() == ["fabcheck-results"]


@pytest.mark.parametrize("victim", ["run", "keeper"])
def test_no_guest_outlives_a_killed_owner(background, victim):
    running = background("run", "smoke", "--lab", *KERNEL_OPTION)
    eventually(lambda: len(processes("qemu-system", ".")) == 2)
    (keeper,) = processes("fabcheck-lab", ".")
    os.kill(running.process.pid if victim == "run" else keeper, signal.SIGKILL)
    eventually(lambda: not processes("", "."))
    assert running.wait() == (-signal.SIGKILL if victim == "run" else 3)


def test_a_kept_lab_outlives_its_starter_and_ends_with_its_owner():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as owner:
        shown = fabcheck("lab", "up", "1", "--owner", owner.pid, *KERNEL_OPTION).stdout
        assert fabcheck("lab", "up").stdout == shown
        assert "lab down" in refusal("lab", "up", "2")
        (qemu,) = processes("qemu-system", ".")
        management = Path(f"/proc/{qemu}/cmdline").read_text()
        assert "restrict=on" in management
        assert management.count("hostfwd=") == management.count("hostfwd=tcp:127.0.0.1:") > 0
    eventually(lambda: not processes("", "."))
    assert not os.path.exists("lab")
