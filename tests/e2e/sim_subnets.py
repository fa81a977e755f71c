"""A simulated fleet whose agents ask ibsim, and whose traffic follows opensm's tables."""

import json
import socketserver
import threading
from pathlib import Path

from ibsim import Subnet, named
from sim import World

SOCKET = "subnet.sock"


class Cluster:
    """`after_case` is called, with a number from 1, before the counters are read after a case."""

    PROBE_READINGS = 2  # before and after the probe for adaptive routing

    def __init__(self, fabric):
        self.fabric, self.subnets, self.homes = fabric, [], {}
        for node in fabric.adapters():
            if node.name not in self.homes:
                self.subnets.append(Subnet(fabric, node.name))
                self.homes |= {each.name: self.subnets[-1] for each in self.subnets[-1].nodes}
        self.subnet = self.subnets[0]
        self.may_ask = lambda node: True
        self.after_case = lambda number: None
        self.readings, self.sent = 0, {}
        Path(SOCKET).unlink(missing_ok=True)
        self.server = socketserver.UnixStreamServer(SOCKET, self.serve)
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def end(self):
        self.server.shutdown()
        self.server.server_close()
        for subnet in self.subnets:
            subnet.end()

    def serve(self, connection, *_):
        with connection.makefile() as stream:
            question = json.loads(stream.readline())
        connection.sendall(json.dumps({"type": "subnet", **self.answer(question)}).encode() + b"\n")

    def answer(self, question):
        own = [n for n in self.fabric.adapters() if n.name.split(":")[0] == question["host"]]
        guids = {f"{node.port_guid:#018x}": node.name for node in own if self.may_ask(node.name)}
        if question["what"] == "ports" and guids:
            return {"ports": list(guids)}
        if question["from"] not in guids:
            return {"cause": "no-permission", "message": "the umad device cannot be opened"}
        subnet = self.homes[guids[question["from"]]]
        self.readings *= question["what"] != "nodes"
        if question["what"] == "counters" and subnet is self.subnet:
            self.readings += 1
            if self.readings > self.PROBE_READINGS:
                self.after_case(self.readings - self.PROBE_READINGS)
            self.count_sent(question["sent"])
        return subnet.ask(guids[question["from"]], question)

    def count_sent(self, sent):
        """ibsim carries no data, so it is told what the simulated switches have sent."""
        for ends in self.fabric.cables:
            for name, port in ends if ends[0][0] in sent else []:
                words = int(sent[name][port - 1]) // 4
                if words != self.sent.get((name, port), 0):
                    self.sent[name, port] = words
                    self.homes[name].count((name, port), PortXmitData=words)

    def world(self, *faults, adaptive=False, hosts=None):
        ports = [node.name for node in self.fabric.adapters()]
        tables = [
            {"switch": switch, "exits": [table.get(port, 1) for port in ports]}
            for subnet in self.subnets
            for switch, table in subnet.tables().items()
        ]
        routing = {"routers": [{"switch": "*", "routes": False, "balances": "packets"}]}
        world = World(
            *faults,
            hosts=self.fabric.sim_hosts(),
            switches=",".join(node.name for node in self.fabric.switches()),
            cables=[{"from": a, "to": b} for (a, _), (b, _) in self.fabric.cables],
            subnet_socket=SOCKET,
            **routing if adaptive else {"tables": tables},
        )
        world.where[1] = hosts or world.where[1]
        return world

    def suspects(self, run, member="suspects"):
        """Each one's cable, switch or port, its cause, and whether it is confirmed."""

        def place(each):
            if each["kind"] == "link":
                return tuple(sorted(named(self.fabric, each["link"])))
            if each["kind"] == "switch":
                return each["switch"]["name"]
            return f"{each['host']}:{each['device']}" if each["kind"] == "port" else each["kind"]

        found = [(place(each), each["cause"], each["confirmed"]) for each in run.report[member]]
        return sorted(found, key=str)
