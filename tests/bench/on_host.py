"""What needs no device: the payload, and the loop's own cost."""

import os
import re
import subprocess

from table import SAMPLES, row

PROGRAMS = os.environ["FABCHECK_BUILD"] + "/tests/bench_"


def output(*command):
    return subprocess.check_output(command, text=True)


def instructions(loop, count=1_000_000):
    """Of the loop, less those of what stands in for the device."""
    profile = ["--tool=callgrind", "--toggle-collect=pipeline_run", "--callgrind-out-file=profile"]
    output("valgrind", "-q", *profile, PROGRAMS + "null_device", loop, str(count))
    listing = output("callgrind_annotate", "--auto=no", "--threshold=100", "profile")
    rows = re.findall(r"^ *([\d,]+) \(.*?\) +\S+:(\w+)", listing, re.M)
    own = [number for number, name in rows if not name.startswith(("null_", "__wrap_"))]
    return sum(int(number.replace(",", "")) for number in own) / count


def measure():
    lines = [line.split() for line in output(PROGRAMS + "payload").splitlines()]
    for name in dict.fromkeys(line[0] for line in lines):
        samples = [(float(ours), float(peer)) for each, ours, peer in lines if each == name]
        row(f"{name} of 64 KiB", "GB/s", *zip(*samples))
    for loop in ["write", "read", "receive"]:
        times = [float(output(PROGRAMS + "null_device", loop, "50000000")) for _ in range(SAMPLES)]
        row(f"one {loop} of 4 KiB", "ns", times)
        row(f"one {loop} of 4 KiB", "instructions", [instructions(loop)])
