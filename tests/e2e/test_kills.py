"""fabcheck's own processes are killed and frozen, in each phase of a case.

By default every victim, signal and phase is tried once at least. FABCHECK_SOAK=1 tries all
their combinations.
"""

import itertools
import os
import signal
import time
from pathlib import Path

import pytest
from conftest import Lab
from harness import (
    KERNEL_OPTION,
    PASS,
    RESET,
    SOAK,
    eventually,
    fabcheck,
    guest,
    mentions,
    processes,
    reports,
    run,
    scenario,
    verdicts,
)

# Where the double holds the client's worker. The first case passes each point but the last once.
PHASES = {
    "set-up": "open 2",
    "connection": "connect 2",
    "traffic": "send 6",
    "teardown": "destroy 2",
    "probe": "datagram 1",
}
CASES = ["rdma_client", {"test": "ucmatose", "dscp": 26, "timeout": "3s"}, "rdma_client"]
FREE_WITHIN = 15
STUCK, DOWN = ("error", "worker-stuck"), ("fail", "port-down")
EVERY = list(
    itertools.product(["controller", "agent", "worker", "guest"], ["KILL", "STOP"], PHASES)
)
SOME = [
    ("controller", "KILL", "probe"),
    ("controller", "STOP", "teardown"),
    ("agent", "KILL", "set-up"),
    ("agent", "STOP", "probe"),
    ("worker", "KILL", "traffic"),
    ("worker", "KILL", "teardown"),
    ("worker", "STOP", "connection"),
    ("guest", "KILL", "traffic"),
    ("guest", "STOP", "set-up"),
]


def emulators():
    return processes("qemu-system", os.environ["FABCHECK_LAB_DIR"])


def emulator_of(name):
    mark = f"fabcheck_guest={name.removeprefix('lab')} "
    (pid,) = [pid for pid in emulators() if mark in Path(f"/proc/{pid}/cmdline").read_text()]
    return pid


@pytest.fixture(scope="module")
def own_lab(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FABCHECK_LAB_DIR", str(tmp_path_factory.mktemp("lab")))
        yield
        fabcheck("lab", "down")


@pytest.fixture
def lab(own_lab):
    """Booted again only after a test has killed a guest."""
    if not emulators():
        fabcheck("lab", "up", "--owner", os.getpid(), *KERNEL_OPTION)
    booted = Lab()
    yield booted
    if len(emulators()) < 2:
        fabcheck("lab", "down")
    else:
        guest("lab2", "rm -f /run/paused")
        booted.end_agents()


def hold(lab, background, phase, *more):
    """Starts a run, and returns it with the pids in lab2 once its second case is in that phase."""
    host = lab.start_agent("lab2", lab.preloading("pause"))
    guest("lab2", f"echo {PHASES[phase]} >/run/pause-order")
    where = lab.where(lab.agent["lab1"], host)
    running = background("run", scenario(*CASES, *more), *where, "--out=held")
    # pgrep must find them now, or its finding nothing later would prove nothing.
    script = "until [ -s /run/paused ]; do sleep 0.02; done; cat /run/paused"
    told = guest("lab2", f"{script}; pgrep -x fabcheck-run; pgrep -x fabcheck-worker")
    return running, {"worker": told.split()[0], "agent": lab.started[-1][2]}


def await_free(names, since):
    for name in names:
        eventually(lambda: not guest(name, "pgrep -x 'fabcheck-(run|worker)' || true"))
    assert time.monotonic() - since < FREE_WITHIN


@pytest.mark.parametrize("victim, how, phase", EVERY if SOAK else SOME)
def test_nothing_finished_is_lost_and_the_survivors_are_freed(lab, background, victim, how, phase):
    running, pids = hold(lab, background, phase)
    signalled = time.monotonic()
    if victim in pids:
        guest("lab2", f"kill -{how} {pids[victim]}; rm /run/paused")
    elif victim == "guest":
        os.kill(emulator_of("lab2"), getattr(signal, f"SIG{how}"))
    else:
        running.process.send_signal(getattr(signal, f"SIG{how}"))
        guest("lab2", "rm /run/paused")
    await_free(["lab1"] if victim == "guest" else ["lab1", "lab2"], signalled)

    if victim == "controller":
        fabcheck("report", "held", status=3)
        rest = []
    else:
        assert running.wait() == 3
        cause = "worker-crashed" if how == "KILL" else "worker-stuck"
        rest = [("error", cause), PASS] if victim == "worker" else [("error", "agent-lost")] * 2
    report = reports("held")
    assert verdicts(report["results"]) == [PASS, *rest]
    assert report["complete"] == (victim != "controller")

    if (victim, how) == ("guest", "STOP"):
        os.kill(emulator_of("lab2"), signal.SIGCONT)
        await_free(["lab2"], time.monotonic())
    assert verdicts(run("rdma_client", where=["--lab=1"])) == [PASS]


@pytest.mark.parametrize(
    "script, status, ends",
    [
        ("true", 3, [STUCK] * 3),
        ("ip link set eth0 down", 1, [DOWN] * 3),
        # The second to ask is held too. A third would learn that the port is down.
        ("ip link set eth0 down; echo open 2 >/run/pause-order", 1, [DOWN, STUCK, STUCK]),
    ],
    ids=["port up", "port down", "no answer"],
)
def test_a_worker_that_cannot_be_killed_spares_its_device_and_hides_no_dead_port(
    lab, change, background, script, status, ends
):
    running, pids = hold(lab, background, "traffic", "rdma_client")
    # SIGKILL does not end a process that this freezer holds.
    freeze = f"""
        mkdir -p /run/freezer; mount -t cgroup -o freezer none /run/freezer
        cd /run/freezer; mkdir -p held; echo FROZEN >held/freezer.state
        echo {pids["worker"]} >held/cgroup.procs; {script}
    """
    thaw = "echo THAWED >/run/freezer/held/freezer.state; umount /run/freezer"
    change("lab2", freeze, thaw + RESET)
    assert running.wait() == status
    _, held, *spared = results = reports("held")["results"]
    assert verdicts(results) == [PASS, *ends]
    assert ":rxe0:1 (client): " in held["message"]
    for each in spared:
        assert mentions(each["message"], pids["worker"])
    eventually(lambda: not guest("lab2", "pgrep -x fabcheck-look || true"))


@pytest.mark.parametrize("phase", PHASES if SOAK else ["connection", "traffic", "probe"])
def test_ctrl_c_keeps_what_finished_and_marks_the_run_incomplete(lab, background, phase):
    running, _ = hold(lab, background, phase)
    running.process.send_signal(signal.SIGINT)
    # The server's worker ends once the controller has acted on the signal, if not before.
    eventually(lambda: not guest("lab1", "pgrep -x fabcheck-worker || true"))
    guest("lab2", "rm /run/paused")
    assert running.wait() == 3
    report = reports("held")
    assert not report["complete"]
    assert verdicts(report["results"]) == [PASS, ("error", "interrupted")]
