"""Generating InfiniBand fabrics, as ibsim reads them and as the simulated fleet does."""

import json
from dataclasses import dataclass, field

AGGREGATION_NODE = "Mellanox Technologies Aggregation Node"
# As ibsim takes them: masks of the widths, and of the extended speeds.
WIDTHS, SPEEDS = {"1": 1, "4": 2}, {"QDR": 0, "FDR": 1, "EDR": 2}
USUAL_PORTS = "width=2\nspeed=4\nextspeed=2\n\n"


@dataclass
class Node:
    """`cables` has the far node and port, by port."""

    name: str
    guid: int
    description: str
    is_switch: bool
    cables: dict = field(default_factory=dict)

    @property
    def port_guid(self):
        return self.guid + (not self.is_switch)


class Fabric:
    """An adapter is called as its port is in the simulated fleet: "h1:d0"."""

    def __init__(self):
        self.nodes, self.cables, self.modes = {}, [], {}

    def add(self, name, description=None):
        is_switch = ":" not in name
        guid = (0x0002C90200000000 if is_switch else 0x0002C90300000000) + 16 * len(self.nodes)
        usual = f"MF0;{name}:MQM8700/U1" if is_switch else name.replace(":", " ")
        self.nodes[name] = Node(name, guid, description or usual, is_switch)

    def cable(self, *names):
        """It takes the next port of each, as the simulated fleet does."""
        for name in names:
            if name not in self.nodes:
                self.add(name)
        ends = [(name, len(self.nodes[name].cables) + 1) for name in names]
        for (name, port), far in zip(ends, ends[::-1]):
            self.nodes[name].cables[port] = far
        self.cables.append(tuple(ends))

    def between(self, near, far):
        """The ends of their first cable."""
        return next(ends for ends in self.cables if [name for name, _ in ends] == [near, far])

    def set_mode(self, ends, mode):
        width, speed = mode.split("x")
        self.modes |= dict.fromkeys(ends, f"w={WIDTHS[width]} e={SPEEDS[speed]}")
        return ends

    def train_low(self, ends):
        """Each port allows EDR or more, and they share only FDR."""
        self.modes |= dict(zip(ends, ["e=3", "e=5"]))
        return ends

    def adapters(self):
        return [node for node in self.nodes.values() if node.name.startswith("h")]

    def switches(self):
        return [node for node in self.nodes.values() if node.is_switch]

    def part(self, start):
        """The nodes of that one's subnet, from itself on."""
        found = {start: self.nodes[start]}
        for name in (queue := [start]):
            for far, _ in self.nodes[name].cables.values():
                if far not in found:
                    found[far] = self.nodes[far]
                    queue.append(far)
        return list(found.values())

    def ibsim_block(self, node):
        kind, guid = ("Switch", "switchguid") if node.is_switch else ("Ca", "caguid")
        count = len(node.cables) + 2 * node.is_switch
        lines = [f"{guid}={node.guid:#x}", f'{kind} {count} "{node.name}" # "{node.description}"']
        for port, (far, far_port) in node.cables.items():
            lines.append(f'[{port}] "{far}"[{far_port}] {self.modes.get((node.name, port), "")}')
        return "\n".join(lines) + "\n\n"

    def plan(self):
        """As a spreadsheet has it."""
        rows = ["side_a_device,side_a_name,side_b_device,side_b_name"]
        for ends in self.cables:
            cells = [name.split(":") if ":" in name else [name, str(port)] for name, port in ends]
            rows += [",".join(sum(cells, []))] * (not ends[0][0].startswith("sharp"))
        return "\n".join(rows) + "\n"

    def sim_hosts(self):
        hosts = {}
        for node in self.adapters():
            host, device = node.name.split(":")
            words = ":".join(f"{node.port_guid >> shift & 0xFFFF:x}" for shift in [48, 32, 16, 0])
            facts = {"gids": [{"index": 0, "type": "ib", "address": f"fe80::{words}"}]}
            port = {"device": device, "fabric": "infiniband", "facts": json.dumps(facts)}
            hosts.setdefault(host, []).append(port)
        return [{"name": name, "ports": ports} for name, ports in hosts.items()]


def fat_tree(leaves=4, spines=2, per_leaf=4, parallel=1, rails=1, separate=False, swaps=()):
    """Each rail has leaves of its own; with `separate`, spines too. `swaps` exchange two ports."""
    fabric = Fabric()
    places = {}
    for host in range(leaves * per_leaf):
        for rail in range(rails):
            places[f"h{host + 1}:d{rail}"] = f"leaf{rail * leaves + host // per_leaf + 1}"
    for one, other in swaps:
        places[one], places[other] = places[other], places[one]
    for name in places:
        fabric.add(name)
    for name, leaf in places.items():
        fabric.cable(name, leaf)
    for leaf in range(leaves * rails):
        for spine in range(spines * parallel):
            first = leaf // leaves * spines * separate
            fabric.cable(f"leaf{leaf + 1}", f"spine{first + spine // parallel + 1}")
    return fabric


def add_aggregation_nodes(fabric):
    for switch in fabric.switches():
        fabric.add(f"sharp:{switch.name}", AGGREGATION_NODE)
        fabric.cable(f"sharp:{switch.name}", switch.name)
