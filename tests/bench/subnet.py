"""ci/bench subnet: `fabcheck topology` on 1,024 adapters in ibsim, beside the stock tools."""

import contextlib
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ib_fabrics import Fabric, add_aggregation_nodes, fat_tree
from ibsim import Routes, Subnet, checked, errors_of, links_of, problems

ROUNDS = 3
LEAVES = PER_LEAF = 32
Ends = tuple[tuple[str, int], ...]


def spoil_modes(fabric: Fabric, luck: random.Random) -> list[Ends]:
    own, uplinks = luck.sample(fabric.cables[:1024], 3), luck.sample(fabric.cables[1024:2048], 4)
    spoiled = [
        fabric.set_mode(*each) for each in zip(own + uplinks[:2], ["1xEDR", "4xQDR", "4xFDR"] * 2)
    ]
    return spoiled + [fabric.train_low(ends) for ends in uplinks[2:]]


def spoil_cables(subnet: Subnet, luck: random.Random, taken: list[Ends]) -> list[Ends | None]:
    """Swaps two uplinks and pulls a third. Returns where the findings should be."""
    one, other, pulled = luck.sample(
        [c for c in subnet.fabric.cables[1024:2048] if c not in taken], 3
    )
    for ends in [one, other, pulled]:
        subnet.pull(ends[0])
    swapped = [(one[0], other[1]), (other[0], one[1])]
    for ends in swapped:
        subnet.plug(*ends)
    subnet.sweep()
    return [*swapped, None]


def all_paths(routes: Routes) -> list[tuple[int, int]]:
    """All ports of a leaf have one route to a port, so one port of each leaf traces to all."""
    starts = {leaf: lid for lid, leaf in routes.leaves.items()}.values()
    return [(start, goal) for start in starts for goal in routes.leaves if start != goal]


def agrees(subnet: Subnet, report: dict[str, Any]) -> bool:
    routes = Routes(report)
    pairs = all_paths(routes)
    cables = {ends: mode for ends, mode in subnet.links().items() if not ends & inner_ports(subnet)}
    checks = {
        f"{len(cables):,} cables, with iblinkinfo": links_of(report) == cables,
        f"{len(subnet.errors())} ports with errors, with ibqueryerrors": errors_of(report)
        == subnet.errors(),
        f"{len(pairs):,} paths, with ibtracert": [routes.trace(*pair) for pair in pairs]
        == subnet.traces(pairs),
    }
    for name, is_same in checks.items():
        print("It agrees on" if is_same else "It DIFFERS on", name)
    return all(checks.values())


def inner_ports(subnet: Subnet) -> set[tuple[int, int]]:
    return {(node.port_guid, 1) for node in subnet.nodes if node.name.startswith("sharp")}


def is_no_slower(subnet: Subnet, pairs: list[tuple[int, int]]) -> bool:
    commands: dict[str, Callable[[], object]] = {
        "fabcheck topology --routes --json": lambda: subnet.fabcheck(
            "topology", "--routes", "--json", status=1
        ),
        "ibnetdiscover": lambda: subnet.tool("ibnetdiscover"),
        "iblinkinfo": lambda: subnet.tool("iblinkinfo"),
        "ibqueryerrors": lambda: subnet.tool("ibqueryerrors"),
        "ibtracert": lambda: subnet.traces(pairs),
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(ROUNDS):
        for name, command in commands.items():
            start = time.monotonic()
            command()
            times[name].append(time.monotonic() - start)
    medians = [statistics.median(each) for each in times.values()]
    print(f"\n| Command | Median of {ROUNDS} |\n|---|---|")
    for name, median in zip(times, medians):
        print(f"| `{name}` | {median:.2f} s |")
    print(f"| The last three together | {sum(medians[2:]):.2f} s |")
    return medians[0] <= sum(medians[2:])


def main() -> bool:
    luck = random.Random(1)
    add_aggregation_nodes(fabric := fat_tree(LEAVES, 16, PER_LEAF, parallel=2))
    Path("plan.csv").write_text(fabric.plan())
    degraded = spoil_modes(fabric, luck)
    subnet = Subnet(fabric)
    try:
        spoiled = [("link-degraded", ends) for ends in degraded]
        spoiled += [("miscabled", ends) for ends in spoil_cables(subnet, luck, degraded)]
        for ends in luck.sample(fabric.cables[:2048], 20):
            subnet.count(
                luck.choice(ends), SymbolErrorCounter=luck.choice([3, 65535]), PortXmitDiscards=9
            )
        told = subnet.fabcheck("topology", "--routes", "--json", "--cabling", "plan.csv", status=1)
        report = checked(told.stdout)
        is_exact = problems(fabric, report) == sorted(spoiled, key=str)
        print(f"It names {'just' if is_exact else 'NOT'} the {len(spoiled)} spoiled cables")
        return all(
            [is_exact, agrees(subnet, report), is_no_slower(subnet, all_paths(Routes(report)))]
        )
    finally:
        subnet.end()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        raise SystemExit(int(not main()))
