"""Records the runs that tests/stored keeps, with the fabcheck that FABCHECK names.

usage: record_runs.py FOLDER, in which inputs/ exists. FABCHECK_BUILD is a build with the doubles.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from conftest import Lab
from harness import FABCHECK, Background, closed_port, eventually, fabcheck, guest
from stored import page_data

FOLDER = Path(sys.argv[1]).resolve()
ONE_CASE = ["--", "rdma_client"]


def keep(name):
    """The reports are made again from the journal alone, as the tests make them."""
    status = subprocess.run([FABCHECK, "report", name], capture_output=True).returncode
    kept = FOLDER / "runs" / name
    kept.mkdir(parents=True, exist_ok=True)
    for file in ["journal.jsonl", "results.json", "junit.xml", "summary.md"]:
        shutil.copy(Path(name, file), kept)
    data = page_data(Path(name, "report.html"))
    # The end of a row is its whole result, which results.json has.
    data["rows"] = [row[:-1] for row in data["rows"]]
    (kept / "page-data.json").write_text(json.dumps(data, separators=",:") + "\n")
    (kept / "exit-status").write_text(f"{status}\n")


def record(name, *words, status=0):
    fabcheck("run", "--out", name, *words, status=status)
    keep(name)


def record_in_guest(name, script):
    """A guest's name and folders are the same on every machine."""
    Path(name).mkdir()
    script = f"cd /run; rm -rf fabcheck-results; ({script}) >/dev/null || true"
    journal = guest("lab1", f"{script}; cat fabcheck-results/journal.jsonl")
    Path(name, "journal.jsonl").write_text(journal)
    keep(name)


def record_nights():
    record("first-night", "nightly.yaml", "--lab", "--device=rxe0")
    where = ["--lab", "--device=rxe0", "--lab-fault=corrupt,from=lab3"]
    options = ["--baseline=first-night", "--known-failures=known.yaml"]
    record("second-night", "nightly.yaml", *where, *options, status=1)
    options = ["--rerun=second-night", "--only=*/ucmatose*"]
    record("rerun", "nightly.yaml", "--lab", "--device=rxe0", *options)


def record_faults():
    two = ["--lab=2", "--device=rxe0"]
    record("isolation", "isolation.yaml", *two, "--lab-fault=block-rdma")
    faults = ["--lab-fault=mtu=900", "--lab-fault=dscp"]
    record("path-faults", "faults.yaml", *two, *faults, status=1)
    record("cm-blocked", *two, "--lab-fault=block-cm", "--set=timeout=1s", *ONE_CASE, status=1)
    where = ["--lab", "--device=rxe0", "--lab-fault=corrupt"]
    record("whole-rail", *where, "--set=pairs=ring", *ONE_CASE, status=1)


def record_hosts(lab):
    """A host that is fine, one whose device node is missing, a dead one and an excluded one."""
    shutil.copy(lab.key, "key")
    hide = "unshare --mount sh -ec 'mount -t tmpfs none /dev/infiniband; exec \"$@\"' sh"
    with closed_port() as dead:
        agents = [lab.agent["lab1"], lab.start_agent("lab2", f"exec {hide}")]
        agents += [dead, lab.agent["lab3"]]
        hosts = [{"name": name, "agent": agent} for name, agent in zip("abcd", agents)]
        Path("hosts.yaml").write_text(json.dumps({"hosts": hosts}))
        where = ["--inventory=hosts.yaml", "--key-file=key"]
        options = ["--exclude=d", "--device=rxe0", "--set=pairs=all"]
        record("bad-hosts", *where, *options, *ONE_CASE, status=1)
    lab.end_agents()

    agents = [lab.start_agent(name, lab.preloading("infiniband")) for name in ["lab1", "lab2"]]
    hosts = [{"name": name, "agent": agent} for name, agent in zip("ab", agents)]
    Path("hosts.yaml").write_text(json.dumps({"hosts": hosts}))
    record("only-skips", *where, "--device=rxe0", *ONE_CASE, status=3)
    lab.end_agents()


def record_wrong_interface():
    """lab1 has a route to lab2 by its other rail, and a neighbour entry for lab2's other port."""
    mac = guest("lab2", "cat /sys/class/net/eth1/address").strip()
    guest("lab1", f"ip neigh replace 198.18.0.2 dev eth0 lladdr {mac}")
    guest("lab2", "ip rule add to 198.18.0.1 table 7; ip route add default dev eth1 table 7")
    where = ["--lab=2", "--device=rxe0", "--lab-fault=block-rdma", "--set=timeout=1s"]
    record("wrong-interface", *where, *ONE_CASE, status=1)


def record_unfinished():
    entries = ["rdma_client", {"test": "ibv_rc_pingpong", "count": 10**6, "ack_timeout": 19}]
    Path("long.yaml").write_text(json.dumps({"tests": entries}))
    for name, stop in [("interrupted", "terminate"), ("killed", "kill")]:
        running = Background("run", "long.yaml", "--lab=2", "--device=rxe0", "--out", name)
        running.line()
        eventually(lambda: guest("lab2", "pgrep -x fabcheck-worker || true"))
        getattr(running.process, stop)()
        running.wait()
        eventually(lambda: not guest("lab1", "pgrep -x fabcheck-run || true"))
        keep(name)


def record_all():
    record_nights()
    record("passes", "kinds.yaml", "--lab=2", "--exclude=lab2:rxe1")
    record_faults()
    record_hosts(Lab())
    record_in_guest("local", "fabcheck run --local --device rxe0 -- ucmatose -c 2")
    server = "timeout 60 rping -s -C 3 -a 198.18.0.1 >/dev/null 2>&1 &"
    record_in_guest("as", f"{server} fabcheck as --wait 30s rping -c -C 3 -a 198.18.0.1")
    record_unfinished()
    record_wrong_interface()


with tempfile.TemporaryDirectory() as folder:
    shutil.copytree(FOLDER / "inputs", folder, dirs_exist_ok=True)
    os.chdir(folder)
    os.environ["FABCHECK_LAB_DIR"] = f"{folder}/lab"
    fabcheck("lab", "up", 3, "--lab-rails", 2, "--owner", os.getpid())
    try:
        record_all()
    finally:
        fabcheck("lab", "down")
