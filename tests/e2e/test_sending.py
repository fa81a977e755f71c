"""Sending fabcheck to hosts that lack it, through a stand-in for ssh that runs its command here.

test_hand_over.py has a real sshd, and real file systems that are full or `noexec`.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import FABCHECK, PASS, fabcheck, reports, scenario, verdicts

QUICK = {"test": "rstream", "api": "socket", "count": 1, "iterations": 1}
TOOLS = "sh cat chmod find gzip head id ln mkdir mktemp mv rm sed sha256sum stat touch uname"
SSH = """#!/bin/sh
while [ "$1" != -- ]; do shift; done
exec env -i HOME="$PWD/home" XDG_RUNTIME_DIR="$PWD/runtime" PATH="$PWD/tools" \\
    LD_LIBRARY_PATH="$PWD/libraries" \\
    SSH_CONNECTION="127.0.0.1 1 127.0.0.1 22" sh -c "$3"
"""
KEPT = Path("home/.cache/fabcheck/agents")


def write_program(path, text):
    Path(path).unlink(missing_ok=True)
    Path(path).write_text(text)
    Path(path).chmod(0o755)


@pytest.fixture(autouse=True)
def hosts(in_own_folder, monkeypatch):
    for folder in ["bin", "home", "runtime", "tools", "libraries", "open"]:
        Path(folder).mkdir()
    for tool in TOOLS.split():
        Path("tools", tool).symlink_to(shutil.which(tool))
    write_program("bin/ssh", SSH)
    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}:{os.environ['PATH']}")
    # The hosts do not try the controller's own path if anyone may write there.
    Path("open").chmod(0o777)
    shutil.copy(FABCHECK, "open")


def run(*options, hosts="a,b", status=0):
    words = ["run", scenario(QUICK), "--ssh", hosts, *options]
    return fabcheck(*words, program="open/fabcheck", status=status).stderr


def complaint():
    run(hosts="a", status=3)
    (host,) = reports()["hosts"]
    assert host["cause"] == "agent-missing"
    return host["message"]


def kept_files(folder=KEPT):
    return {path: path.stat().st_ino for path in folder.rglob("*") if path.is_file()}


def test_hosts_that_share_a_home_keep_one_private_copy_and_a_second_run_sends_nothing():
    assert "sent fabcheck" in run(hosts="n[1-4]")
    assert verdicts(reports()["results"]) == [PASS] * 2
    first = kept_files()
    names = {path.name.split(".")[0] for path in first}
    assert {"fabcheck", "libcjson", "libyaml-0", "libcrypto"} < names
    assert not names & {"libc", "libm", "libibverbs", "librdmacm"}
    assert len(list(KEPT.iterdir())) == 1 and KEPT.stat().st_mode & 0o777 == 0o700
    assert "sent" not in run() and kept_files() == first


def test_a_copy_that_was_changed_is_not_run_but_sent_again():
    run()
    (program,) = KEPT.glob("*/bin/fabcheck")
    write_program(program, "#!/bin/sh\ntouch ran\n")
    assert "sent fabcheck" in run()
    assert program.read_bytes() == Path(FABCHECK).read_bytes() and not Path("ran").exists()


@pytest.mark.parametrize("flaw", ["open", "link", "file"])
def test_a_folder_that_is_not_private_is_passed_over(flaw):
    KEPT.parent.mkdir(parents=True)
    Path("elsewhere").mkdir(mode=0o700)
    if flaw == "open":
        KEPT.mkdir()
        KEPT.chmod(0o777)
    elif flaw == "link":
        KEPT.symlink_to(Path("elsewhere").resolve())
    else:
        KEPT.touch()
    run()
    assert kept_files(Path("runtime")) and not kept_files() and not kept_files(Path("elsewhere"))


def test_copies_that_went_unused_for_a_month_are_removed():
    KEPT.mkdir(mode=0o700, parents=True)
    for name in ["old", "recent"]:
        (KEPT / name).mkdir()
    os.utime(KEPT / "old", (0, 0))
    run()
    assert (KEPT / "recent").exists() and not (KEPT / "old").exists()


@pytest.mark.parametrize("fits", [True, False])
def test_the_hosts_own_is_used_if_it_is_of_the_same_release(fits):
    version = "" if fits else '[ "$1" != --version ] || { echo fabcheck 0.1.0; exit; }'
    write_program("tools/fabcheck", f'#!/bin/sh\n{version}\nexec {FABCHECK} "$@"\n')
    run()
    assert bool(kept_files()) != fits


def test_agent_path_turns_it_off():
    run("--agent-path", "/nowhere/fabcheck", status=3)
    assert reports()["hosts"][0]["cause"] == "agent-missing" and not KEPT.exists()


def test_another_architecture_is_named_and_sent_nothing():
    write_program("tools/uname", "#!/bin/sh\necho ppc64le\n")
    assert "the host is ppc64le" in complaint() and not KEPT.exists()


def test_a_missing_tool_is_named():
    Path("tools/gzip").unlink()
    assert "the host has no gzip" in complaint()


@pytest.mark.parametrize(
    "library, version, told",
    [
        ("libm.so.6", "GLIBC_2.0", "glibc is too old"),
        ("libibverbs.so.1", "IBVERBS_1.0", "rdma-core is too old"),
    ],
)
def test_a_library_that_is_too_old_is_named(library, version, told):
    Path("versions").write_text(version + " { global: *; };")
    build = ["cc", "-shared", "-Wl,--version-script=versions", "-xc", "/dev/null"]
    subprocess.run([*build, "-o", f"libraries/{library}"], check=True)
    assert told in complaint()
