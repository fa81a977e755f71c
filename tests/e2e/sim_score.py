"""Scoring a run's verdict against what was really wrong in its world."""

from collections import namedtuple

from sim import port_name

# `healthy_confirmed` has the names of suspects, and `missed` the indexes of faults.
Score = namedtuple("Score", "false_pass healthy_confirmed missed")
RIGHT = Score(False, [], [])


def ports_of(fault):
    """Those that are to blame. A fault between two sets of ports has none."""
    one_way = [] if fault["from"] and fault["to"] else fault["from"] + fault["to"]
    nodes = fault["at"] + one_way + [end for link in fault["links"] for end in link]
    return {node for node in nodes if ":" in node}


def is_among(end, ports):
    """A suspect without a device is a whole host."""
    name = port_name(end)
    return any(name in (port, port.split(":")[0]) for port in ports)


def points_at(suspect, fault):
    ports = ports_of(fault)
    if suspect["host"]:
        return is_among(suspect, ports)
    if ports:
        return any(is_among(end, ports) for end in suspect.get("between") or [])
    # No port is to blame, so the right suspect is none of one port either.
    return True


def score(run):
    """A fault that never struck the run's traffic cannot be missed."""
    faults, suspects = run.truth["faults"], run.report["suspects"]
    faulty = set().union(*map(ports_of, faults))
    struck = [index for index, fault in enumerate(faults) if fault["struck"]]
    confirmed = [each for each in suspects if each["confirmed"] and each["host"]]
    return Score(
        false_pass=run.status == 0 and bool(struck),
        healthy_confirmed=[port_name(each) for each in confirmed if not is_among(each, faulty)],
        missed=[i for i in struck if not any(points_at(each, faults[i]) for each in suspects)],
    )
