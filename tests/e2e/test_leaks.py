"""An agent that has served many cases holds what it held after ten."""

import signal

from harness import PASS, SOAK, eventually, guest, reports, scenario, verdicts

HELD = {"test": "ibv_rc_pingpong", "count": 10**6, "size": 8}
# Descriptors, mappings, children and KiB of heap, of the agent, its spawner and its session.
COUNT_RESOURCES = """
    spawner=$(pgrep -P {agent}); session=$(pgrep -P $spawner)
    for pid in {agent} $spawner $session; do
        echo $(ls /proc/$pid/fd | wc -l) $(grep -c -e rw-s -e infiniband /proc/$pid/maps) \
            $(pgrep -c -P $pid) $(awk '/^VmData/ {{print $2}}' /proc/$pid/status)
    done
    rdma resource
"""


def count_resources(lab, background, await_traffic, cases):
    """Taken while a last case runs, since the session ends with its run."""
    mixed = [
        {"test": "rdma_client", "repeat": cases * 3 // 10},
        {"test": "ibv_ud_pingpong", "count": 1, "repeat": cases * 3 // 10},
        {"test": "rstream", "count": 1, "api": "socket", "repeat": cases * 3 // 10},
        {"test": "rdma_xclient", "transport": "xrc", "repeat": cases // 10},
    ]
    where = lab.where(lab.agent["lab1"], lab.spare["lab2"])
    running = background("run", scenario(*mixed, HELD), *where)
    for _ in range(cases):
        while not running.line().startswith(("PASS", "SKIP")):
            assert running.process.poll() is None
    await_traffic()
    *rows, objects = guest("lab2", COUNT_RESOURCES.format(agent=lab.started[-1][2])).splitlines()
    running.process.send_signal(signal.SIGINT)
    assert running.wait() == 3
    assert verdicts(reports()["results"]).count(PASS) == cases * 9 // 10
    eventually(lambda: not guest("lab2", "pgrep -x fabcheck-run || true"))
    return [row.split()[:-1] for row in rows], objects, [int(row.split()[-1]) for row in rows]


def test_nothing_grows_with_the_number_of_cases(lab, background, await_traffic):
    idle = guest("lab2", "rdma resource")
    lab.start_agent("lab2")
    *few, small_heaps = count_resources(lab, background, await_traffic, 10)
    *many, heaps = count_resources(lab, background, await_traffic, 1000 if SOAK else 60)
    assert many == few
    # A heap's top moves by a page with the order in which messages happen to arrive.
    assert all(later <= earlier + 8 for earlier, later in zip(small_heaps, heaps))
    assert guest("lab2", "rdma resource") == idle
