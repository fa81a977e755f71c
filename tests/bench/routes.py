"""ci/bench routes: what `acceptance` names on random InfiniBand fabrics in ibsim."""

import argparse
import contextlib
import random
import tempfile
from collections import Counter
from typing import Any

from ib_fabrics import Fabric, fat_tree
from sim import Run
from sim_subnets import Cluster

KINDS: list[dict[str, Any]] = [
    {"fault": "dead"},
    {"fault": "lossy", "share": "5%"},
    {"fault": "corrupting", "share": "1%"},
    {"fault": "slow", "rate": "100Gb/s"},
]
Part = str | tuple[tuple[str, int], ...]


def draw_fabric(luck: random.Random) -> Fabric:
    """It is not oversubscribed, so a healthy one can carry a bisection."""
    spines, parallel = luck.choice([(2, 1), (3, 1), (4, 1), (2, 2), (3, 2)])
    return fat_tree(luck.randint(2, 5), spines, spines * parallel, parallel)


def draw_fault(luck: random.Random, fabric: Fabric) -> tuple[Part, dict[str, Any]]:
    kind, place = luck.choice(KINDS), luck.choice(["cable", "cable", "one way", "port", "spine"])
    if place == "port":
        port = luck.choice(fabric.adapters()).name
        return port, {**kind, "port": port}
    ends = luck.choice([ends for ends in fabric.cables if ends[0][0].startswith("leaf")])
    leaf, spine = (name for name, _ in ends)
    if place == "spine":
        return spine, {**kind, "switch": spine}
    number = ends[0][1] - fabric.between(leaf, spine)[0][1] + 1
    fault = {**kind, "link": f"{leaf}-{spine}" + f".{number}" * (number > 1)}
    return ends, fault | ({"from": luck.choice([leaf, spine])} if place == "one way" else {})


def is_of(named: Part, part: Part) -> bool:
    """A cable of a bad switch is no healthy part."""
    return named == part or (isinstance(named, tuple) and part in [name for name, _ in named])


def judge(run: Run, cluster: Cluster, parts: list[Part]) -> list[str]:
    suspects = cluster.suspects(run)
    verdicts = ["healthy worlds" if not parts else "faulty worlds"]
    if bool(parts) == (run.status == 0):
        verdicts.append("FALSE PASSES" if parts else "FALSE FAILURES")
    twins = [each for each in run.report["suspects"] if "tells the two apart" in each["message"]]
    for named, _, confirmed in suspects:
        if twins and isinstance(named, tuple) and not confirmed:
            verdicts.append("cables named as one of a few that no route tells apart")
        elif named not in ["group", "rail", "pair"] and not any(
            is_of(named, part) for part in parts
        ):
            verdicts.append("HEALTHY PARTS CONFIRMED" if confirmed else "healthy parts suspected")
    for part in parts:
        found = [confirmed for named, _, confirmed in suspects if named == part]
        verdicts.append("faults " + ("confirmed" if any(found) else "named" if found else "missed"))
    return verdicts


def score(seed: int, shows_misses: bool) -> list[str]:
    luck = random.Random(seed)
    fabric, adaptive = draw_fabric(luck), luck.random() < 0.2
    faults = dict(draw_fault(luck, fabric) for _ in range(luck.choice([0, 1, 1, 1, 2])))
    cluster = Cluster(fabric)
    try:
        world = cluster.world(*faults.values(), adaptive=adaptive)
        run = world.run_scenario("acceptance", status=None, seed=seed)
    finally:
        cluster.end()
    verdicts = judge(run, cluster, list(faults))
    wrong = [each for each in verdicts if each.isupper() or "parts suspected" in each]
    if shows_misses and (wrong or ("faults missed" in verdicts and not adaptive)):
        print(seed, "adaptive" * adaptive, wrong, [*faults.values()], cluster.suspects(run))
    return [("adaptive routing: " if adaptive else "tables: ") + each for each in verdicts]


def main() -> bool:
    parser = argparse.ArgumentParser(prog="ci/bench routes", description=__doc__)
    parser.add_argument("--worlds", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=100_000)
    parser.add_argument("--misses", action="store_true", help="print each world that went wrong")
    options = parser.parse_args()
    totals: Counter[str] = Counter()
    for seed in range(options.first_seed, options.first_seed + options.worlds):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            totals.update(score(seed, options.misses))
    for name, count in sorted(totals.items()):
        print(f"{count:5} {name}")
    return not any(name.split(": ")[1].isupper() for name in totals)


if __name__ == "__main__":
    raise SystemExit(int(not main()))
