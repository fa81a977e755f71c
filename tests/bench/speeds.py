"""Latency and bandwidth, beside perftest. Both get the same command line."""

import re

from harness import Background, fabcheck, guest, reports
from table import in_turns, row

OPERATIONS = ["send", "write", "read"]
COMMON = "-F -x 1 -u 18"


def perftest(command):
    """The figures of its one line of results."""
    server = Background("lab", "exec", "lab1", "sh", "-c", f"timeout 200 {command} >/dev/null 2>&1")
    guest("lab1", "until ss -Hltn 'sport = :18515' | grep -q .; do sleep 0.2; done")
    shown = guest("lab2", f"timeout 200 {command} lab1")
    assert server.wait() == 0
    return [float(each) for each in re.search(r"^ *\d+ +\d+ +[\d.].*", shown, re.M)[0].split()]


def ours(command, *settings):
    fabcheck("run", "--lab", *settings, "--", *command.split())
    return reports()["results"][0]["metrics"]


def measure_latency():
    for operation in OPERATIONS:
        command = f"ib_{operation}_lat {COMMON} -n 300"
        samples = in_turns(
            lambda: ours(command)["latency_p50_ns"] / 1000, lambda: perftest(command)[4]
        )
        row(f"{operation} latency", "us", *samples)


def measure_bandwidth():
    for operation in OPERATIONS:
        command = f"ib_{operation}_bw {COMMON} -n 200 -t 16"
        sampled, whole, peers = in_turns(
            lambda: ours(command)["bandwidth_bps"] / 1e6,
            lambda: ours(command, "--set", "verify=all")["bandwidth_bps"] / 1e6,
            lambda: perftest(command)[3] * 2**20 * 8 / 1e6,
        )
        row(f"{operation} bandwidth", "Mb/s", sampled, peers)
        row(f"{operation} bandwidth with verify: all", "Mb/s", whole, peers)
