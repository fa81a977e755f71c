"""What a release left in tests/stored, and the views of the output that are compared with it."""

import json
import re
from pathlib import Path

from harness import ROOT, closed_port, fabcheck, reports

STORED = ROOT / "tests/stored/format-1"
INPUTS = STORED / "inputs"


def page_data(path):
    """The JSON from which the script of a report.html draws."""
    return json.loads(re.search('<script id="data"[^>]*>(.*?)</script>', path.read_text(), re.S)[1])


def planned_cases(*words):
    """Each case's id, and after it the settings that are not in an id."""
    return re.findall(r"^[^\s/]+/.*", fabcheck("plan", *words).stdout, re.M)


def planned_pairs(inventory):
    shown = fabcheck("plan", "--inventory", inventory, "--offline", "--", "rdma_client").stdout
    return re.findall(r"(\S+\+\S+)$", shown, re.M)


def run_on_dead_hosts(hosts, rails, *words):
    """Every result is an error, but it has the id, parameters and baseline of a real one."""
    Path("key").unlink(missing_ok=True)
    fabcheck("keygen", "key")
    with closed_port() as address:
        listed = [{"name": name, "agent": address, "rails": rails} for name in hosts]
        Path("dead.yaml").write_text(json.dumps({"hosts": listed}))
        fabcheck("run", "--inventory=dead.yaml", "--key-file=key", *words, status=3)
    return reports()["results"]


def ids_of_patterns():
    rails = {"r0": "mlx5_0", "r1": "mlx5_1"}
    return [result["id"] for result in run_on_dead_hosts("abcde", rails, INPUTS / "patterns.yaml")]


def defaults_of(tests):
    Path("defaults.yaml").write_text(json.dumps({"tests": tests}))
    results = run_on_dead_hosts("ab", {"r0": "mlx5_0"}, "defaults.yaml")
    return {
        name: {"test": result["test"], **result["params"]}
        for name, result in zip(tests, results, strict=True)
    }
