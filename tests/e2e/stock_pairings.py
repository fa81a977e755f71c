"""`fabcheck as` in lab1, opposite a stock program in lab2."""

from pathlib import Path

from harness import Background, fabcheck, guest, preload, reports

OURS, THEIRS = "198.18.0.1", "198.18.0.2"
LISTENING = {
    "ibv_": "ss -Hltn 'sport >= :18515' | grep -q .",
    "udpong": "ss -Hlun 'sport >= :7174' | grep -q .",
    "": "rdma resource show cm_id | grep -q LISTEN",
}


class Stock:
    def __init__(self, command, doubles=""):
        remedy = ["add_grh"] * (command.startswith("udpong") and "-T s" not in command)
        doubles = preload(*doubles.split(), *remedy)
        script = f"echo $$; {doubles} exec timeout -s KILL 60 {command} 2>&1"
        self.command = command
        self.running = Background("lab", "exec", "lab2", "sh", "-c", script)
        self.pid = int(self.running.line())

    def await_listening(self):
        ready = next(each for start, each in LISTENING.items() if self.command.startswith(start))
        guest("lab2", f"until {ready}; do kill -0 {self.pid}; sleep 0.05; done")

    def signal(self, name):
        guest("lab2", f"pkill -{name} -P {self.pid} || true")

    def wait(self):
        self.output = self.running.process.stdout.read()
        return self.running.wait()

    def end(self):
        if self.running.process.poll() is None:
            self.signal("KILL")
        self.running.process.wait()


class Ours:
    def __init__(self, command, doubles="", settings=""):
        run = f"{preload(*doubles.split())} {settings} fabcheck as --out /run/as {command}"
        script = f"{run}; status=$?; echo JOURNAL; cat /run/as/journal.jsonl; exit $status"
        self.running = Background("lab", "exec", "lab1", "sh", "-c", script)

    def await_listening(self):
        line = self.running.line()
        # A line that starts with a status would be the result of a server that never listened.
        assert line and not line[:4].isupper(), line + self.running.process.stdout.read()

    def results(self, status):
        """The guest's files are its own, so the reports are made again here."""
        shown, journal = self.running.process.stdout.read().split("JOURNAL\n")
        assert self.running.wait() == status, shown
        Path("journal.jsonl").write_text(journal)
        fabcheck("report", ".", status=status)
        return reports(".")["results"]


class Pairings:
    """Starts the two, the server first, and ends what is left of the stock ones."""

    def __init__(self):
        self.started = []

    def stock(self, command, doubles=""):
        self.started.append(Stock(command, doubles))
        return self.started[-1]

    def start(self, role, server, client, doubles="", options="", stock_doubles=""):
        """In both commands, {} is the server's address."""
        stock_doubles = f"{doubles} {stock_doubles}"
        if role == "server":
            ours = Ours(f"{options} {server.format(OURS)}", doubles)
            ours.await_listening()
            return ours, self.stock(client.format(OURS), stock_doubles)
        stock = self.stock(server.format(THEIRS), stock_doubles)
        stock.await_listening()
        return Ours(f"{options} {client.format(THEIRS)}", doubles), stock

    def end(self):
        for each in self.started:
            each.end()
