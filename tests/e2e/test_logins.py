"""Many logins, through a stand-in for ssh that runs its command here; test_launchers has ssh."""

import os
import resource
from pathlib import Path

import pytest
from harness import FABCHECK, PASS, fabcheck, mentions, refusal, reports, run, verdicts

QUICK = {"test": "rstream", "api": "socket", "count": 1, "iterations": 1}
# Each login notes how many are open as it arrives, and none goes on before 32 have arrived.
# Past CROWD it is dropped. The pause lets a controller that starts too many be seen to.
SSH = """#!/bin/sh
while [ "$1" != -- ]; do shift; done
crowd=$(flock lock sh -c 'mkdir "open/$0"; ls open | wc -l | tee -a counts' "$2")
while [ "$(wc -l <counts)" -lt 32 ]; do sleep 0.2; done
sleep 0.5
flock lock rmdir "open/$2"
[ "$crowd" -le "${CROWD:-$crowd}" ] || { echo 'Connection closed by 127.0.0.1' >&2; exit 255; }
SSH_CONNECTION="127.0.0.1 1 127.0.0.1 22" exec sh -c "$3"
"""


@pytest.fixture(autouse=True)
def ssh(in_own_folder, monkeypatch):
    for folder in ["open", "bin"]:
        Path(folder).mkdir()
    Path("counts").touch()
    Path("bin/ssh").write_text(SSH)
    Path("bin/ssh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}:{os.environ['PATH']}")


def counts():
    return [int(line) for line in Path("counts").read_text().split()]


def limited(soft, hard):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


def test_32_logins_run_at_once_and_a_low_descriptor_limit_is_raised():
    words = ["--ssh", "n[1-48]", "--agent-path", FABCHECK, "--", "rstream", "-T", "s", "-C", "1"]
    fabcheck("run", "--set", "iterations=1", *words, preexec_fn=limited(64, 256))
    assert verdicts(reports()["results"]) == [PASS] * 24
    assert max(counts()) == 32


def test_a_descriptor_limit_that_cannot_be_raised_is_told_before_any_login():
    told = fabcheck("run", "smoke", "--ssh", "n[1-48]", preexec_fn=limited(64, 64), status=2)
    assert mentions(told.stderr, 48, 128) and not counts()


@pytest.mark.parametrize("host", ["-oProxyCommand=x", "me@-v", "a;b", "$(id)", "a`b`"])
def test_a_name_that_ssh_or_a_shell_would_act_on_is_refused(host):
    assert host.split("@")[-1] in refusal("run", "smoke", f"--ssh={host}")
    assert not counts()


def test_a_login_that_fails_gives_its_last_words():
    Path("bin/ssh").write_text("#!/bin/sh\necho 'Host key verification failed.' >&2; exit 255\n")
    (result,) = run(QUICK, where=["--ssh", "a"], status=3)
    assert result["cause"] == "agent-unreachable" and "Host key verification" in result["message"]


def test_logins_that_a_jump_host_drops_are_tried_again_a_few_at_a_time(monkeypatch):
    monkeypatch.setenv("CROWD", "10")
    results = run(QUICK, where=["--ssh", "n[1-32]", "--agent-path", FABCHECK])
    assert verdicts(results) == [PASS] * 16
    again = counts()[32:]
    assert len(again) == 22 and max(again) <= 8
