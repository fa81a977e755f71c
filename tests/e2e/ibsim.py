"""A subnet in ibsim, routed by opensm; and what the stock tools say of it."""

import json
import os
import re
import socket
import struct
import subprocess
import tempfile
import uuid
from glob import glob
from pathlib import Path

from harness import FABCHECK, TIMEOUT, check_schema, fabcheck
from ib_fabrics import USUAL_PORTS

SUPPRESSIONS = Path(__file__).with_name("ibsim.supp")
PROMPT = "sim> "
PATH = f"{os.environ['PATH']}:/usr/sbin"


class Subnet:
    """That of the node `home`, on which opensm and the tools run."""

    def __init__(self, fabric, home="h1:d0", managed=True):
        self.fabric, self.home, self.nodes = fabric, home, fabric.part(home)
        self.folder = Path(tempfile.mkdtemp(prefix="ibsim", dir=".")).resolve()
        self.name = uuid.uuid4().hex[:16]
        (self.folder / "net").write_text(USUAL_PORTS + "".join(map(fabric.ibsim_block, self.nodes)))
        with open(self.folder / "log", "w") as log:
            self.process = subprocess.Popen(
                ["ibsim", "-s", "-N", "4096", "-S", "512", "-P", "40000", self.folder / "net"],
                env={"PATH": PATH, "IBSIM_SOCKNAME": self.name},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
            )
        self.await_prompt()
        if managed:
            self.sweep()

    def end(self):
        self.process.kill()
        self.process.communicate()

    def await_prompt(self):
        told = ""
        while not told.endswith(PROMPT):
            more = self.process.stdout.read(65536)
            assert more, told + (self.folder / "log").read_text()
            told += more.decode()
        return told

    def console(self, command):
        self.process.stdin.write(f"{command}\n".encode())
        told = self.await_prompt()
        assert not re.search("not found|bad |unknown|invalid", told), told

    def count(self, end, **counters):
        for name, value in counters.items():
            group = "PortCountersExtended" if name == "PortXmitData" else "PortCounters"
            self.console(f'PerformanceSet "{end[0]}"[{end[1]}] {group}.{name}={value}')

    def pull(self, end):
        self.console(f'Unlink "{end[0]}"[{end[1]}]')

    def plug(self, end, other):
        self.console(f'Link "{end[0]}"[{end[1]}] "{other[0]}"[{other[1]}]')

    def environment(self, node=None):
        (library,) = glob("/usr/lib/*/umad2sim/libumad2sim.so")
        return {
            **os.environ,
            "PATH": PATH,
            "LD_PRELOAD": library,
            "ASAN_OPTIONS": f"verify_asan_link_order=0:suppressions={SUPPRESSIONS}",
            "IBSIM_SOCKNAME": self.name,
            "SIM_HOST": node or self.home,
            "OSM_CACHE_DIR": str(self.folder),
            "OSM_TMP_DIR": str(self.folder),
        }

    def tool(self, *words):
        options = {"env": self.environment(), "cwd": self.folder, "timeout": TIMEOUT}
        done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
        assert done.returncode == 0 or words[0] == "ibqueryerrors", done.stdout + done.stderr
        return done.stdout

    def sweep(self, *options):
        self.tool("opensm", "--once", "-f", self.folder / "opensm.log", *options)

    def fabcheck(self, *words, status=0):
        return fabcheck(*words, status=status, env=self.environment())

    def topology(self, *words, status=0):
        return checked(self.fabcheck("topology", "--json", *words, status=status).stdout)

    def ask(self, node, question):
        """Through the agent's own helper."""
        text = json.dumps(question).encode()
        near, far = socket.socketpair()
        options = {"env": self.environment(node), "cwd": self.folder, "stderr": subprocess.DEVNULL}
        with near, far, subprocess.Popen([FABCHECK, "ask-subnet"], stdin=far, **options):
            far.close()
            near.sendall(struct.pack(">I", len(text)) + text)
            with near.makefile("rb") as stream:
                return json.loads(stream.read()[4:])

    def links(self):
        """By iblinkinfo: the mode of each cable, by its ends' GUIDs and ports."""
        end = r"0x(\w+) +\d+ +(\d+)\["
        line = rf'^0x(\w+) ".*?" +\d+ +(\d+)\[.*?==\( *(\d+)X +([\d.]+) Gbps.*?\)==> +{end}'
        speeds = {"2.5": "SDR", "5.0": "DDR", "10.0": "QDR", "14.0625": "FDR", "25.78125": "EDR"}
        return {
            frozenset([(int(near, 16), int(port)), (int(far, 16), int(far_port))]): (
                f"{width}x{speeds[speed]}"
            )
            for near, port, width, speed, far, far_port in re.findall(
                line, self.tool("iblinkinfo", "--line"), re.M
            )
        }

    def errors(self):
        """By ibqueryerrors: the counters that are not zero, by their port's GUID and number."""
        told = self.tool("ibqueryerrors", "--skip-sl", "--threshold-file", "/dev/null")
        return {
            (int(guid, 16), int(port)): {
                name: int(value) for name, value in re.findall(r"\[(\w+) == (\d+)", counters)
            }
            for guid, port, counters in re.findall(r"GUID 0x(\w+) port (\d+): (.*)", told)
        }

    def traces(self, pairs):
        """By ibtracert, for pairs of LIDs: each switch's GUID, and the port that it sends by."""
        (self.folder / "pairs").write_text("".join(f"{a} {b}\n" for a, b in pairs))
        told = self.tool("ibtracert", "--ports-file", "pairs")
        hops = [
            re.findall(r"^\[(\d+)\] -> \w+ port \{0x(\w+)\}", each, re.M)
            for each in told.split("From ")[1:]
        ]
        return [[(int(a[1], 16), int(b[0])) for a, b in zip(each, each[1:])] for each in hops]

    def tables(self):
        """By dump_fts: by switch and adapter, the port that leads there."""
        names = {node.port_guid: node.name for node in self.nodes}
        tables = {}
        for block in self.tool("dump_fts").split("Unicast lids")[1:]:
            rows = re.findall(r"^0x\w+ (\d+) : .*portguid 0x(\w+)", block, re.M)
            switch = names[int(re.search(r"guid 0x(\w+)", block)[1], 16)]
            tables[switch] = {names[int(guid, 16)]: int(port) for port, guid in rows}
        return tables


def checked(text):
    """What `topology --json` has printed, once it has been found valid."""
    report = json.loads(text)
    check_schema(report, "topology")
    return report


def end_key(end):
    return int(end["guid"], 16), int(end["port"].split(":")[-1])


def links_of(report):
    """As Subnet.links() has them."""
    return {
        frozenset([end_key(link["from"]), end_key(link["to"])]): f"{link['width']}x{link['speed']}"
        for link in report["links"]
    }


def errors_of(report):
    """As Subnet.errors() has them."""
    nodes = [node for subnet in report["subnets"] for node in subnet["nodes"]]
    ports = [port for node in nodes for port in node["ports"] if port.get("counters")]
    return {(int(port["guid"], 16), port["number"]): port["counters"] for port in ports}


class Routes:
    """The paths in `topology --routes --json`, as Subnet.traces() has them."""

    def __init__(self, report):
        self.nodes = report["subnets"][0]["nodes"]
        self.ports = [{port["number"]: port for port in node["ports"]} for node in self.nodes]
        adapters = [node["ports"][0] for node in self.nodes if node["type"] == "adapter"]
        self.leaves = {port["lid"]: port["peer_node"] for port in adapters}

    def trace(self, start, goal):
        hops, place = [], self.leaves[start]
        while (node := self.nodes[place])["type"] == "switch":
            port = int(node["routes"][2 * goal : 2 * goal + 2], 16)
            hops.append((int(node["guid"], 16), port))
            place = self.ports[place][port]["peer_node"]
        return hops


def named(fabric, link):
    """A link in a report, as Fabric.between() has it."""
    names = {node.port_guid: node.name for node in fabric.nodes.values()}
    return tuple((names[guid], port) for guid, port in map(end_key, [link["from"], link["to"]]))


def problems(fabric, report, severity="problem"):
    """Each one's cause, and its cable or switch; sorted. A missing cable has neither."""

    def place(each):
        if "link" in each and each.get("kind") != "missing":
            return named(fabric, each["link"])
        return each.get("switch", {}).get("name")

    return sorted(
        (
            (each["cause"], place(each))
            for each in report["findings"]
            if each["severity"] == severity
        ),
        key=str,
    )
