"""What no host can tell of a fault between the switches. Only the world decides that."""

from collections import defaultdict

from sim_layout import prefixed
from sim_worlds import rail_of

# A router answers a host once a second. Probes last 12 minutes, from so many hosts at most.
PROBES, PROBING_HOSTS = 720, {"lossy": 8, "corrupting": 32}
FEWEST_STRUCK_PROBES = 10


def ways_up(layout, switch):
    yield []
    for cable in layout.cables:
        if cable.lower == switch:
            yield from ([cable, *rest] for rest in ways_up(layout, cable.upper))


def list_paths(layout, leaves):
    """The shortest ones between those leaves, each as the set of its parts: the switches, the
    cables, and each cable with the switch from which it is entered."""
    ways = {leaf: list(ways_up(layout, leaf)) for leaf in leaves}
    for start in leaves:
        yield {start}
        for end in set(leaves) - {start}:
            met = [
                (up, down)
                for up in ways[start]
                for down in ways[end]
                if up and down and up[-1].upper == down[-1].upper
            ]
            for up, down in met:
                if len(up) == len(met[0][0]):
                    links = [(c, c.lower) for c in up] + [(c, c.upper) for c in down]
                    yield {*links, *up, *down, *(name for c in up + down for name in c[:2])}


def parts_of(fault):
    start = fault.entry.get("from", "").removeprefix(prefixed(rail_of(fault), ""))
    return {(each, start) if start else each for each in fault.cables} or {fault.switch}


def rarity(fault):
    """It strikes one packet in so many."""
    spell, period = (int(fault.entry.get(key, "1s")[:-1]) for key in ["for", "every"])
    return fault.entry.get("one_in", 1) * (period / spell if "every" in fault.entry else 1)


def hides(fault, other):
    """A flow that loses all its packets, or all the large ones, shows no lesser fault. Nor does
    one that has the same fault ten times as often."""
    rank = {"dead": 2, "small-mtu": 1}
    own, its = (rank.get(each.entry["fault"], 0) for each in [fault, other])
    is_same = fault.entry["fault"] == other.entry["fault"]
    drowns = is_same and 10 * rarity(fault) <= rarity(other)
    return (
        (own > its or drowns) and "start" not in fault.entry and bool(fault.cables or fault.switch)
    )


class Sight:
    def __init__(self, cluster, fault, faults):
        self.layout, self.fault, rail = cluster.layout, fault, rail_of(fault)
        working = cluster.working_ports(rail, faults)
        self.ports = set().union(*working)
        walls = [parts_of(each) for each in faults if rail_of(each) == rail and hides(each, fault)]
        leaves = [f"leaf{number}" for number, ports in enumerate(working) if ports]
        self.crossing = defaultdict(set)
        for number, path in enumerate(list_paths(self.layout, leaves)):
            for part in path if not any(path & wall for wall in walls) else []:
                self.crossing[part].add(number)
        self.struck = self.paths_over(parts_of(fault))

    def paths_over(self, parts):
        return set().union(*(self.crossing.get(part, ()) for part in parts))

    @property
    def probes_show_it(self):
        """No kernel sends fast enough to queue up at the rates that are drawn."""
        entry = self.fault.entry
        if "one_in" not in entry:
            return entry["fault"] != "slow"
        near = self.ports & self.fault.ports
        hosts = min(len(near), len(self.ports - near)) or len(near) // 2
        probes = PROBES * min(hosts, PROBING_HOSTS[entry["fault"]])
        return probes >= FEWEST_STRUCK_PROBES * entry["one_in"]

    @property
    def twins(self):
        """Other cables that would fail just the same flows: one, or all uplinks of a switch."""
        if self.probes_show_it or not self.struck:
            return set()
        cables = self.layout.cables
        guesses = [([c], [part]) for c in cables for part in [c, (c, c.lower), (c, c.upper)]]
        for switch in self.layout.switches:
            uplinks = [each for each in cables if each.lower == switch]
            guesses.append((uplinks, uplinks))
        alike = [own for own, parts in guesses if self.paths_over(parts) == self.struck]
        return {cable for own in alike for cable in own} - set(self.fault.cables)
