"""A lab of four guests with two rails each, and the acceptance of it."""

import os
import re

import pytest
from conftest import Lab
from harness import KERNEL_OPTION, ROOT, fabcheck, reports

# As the scenario's own head has them.
HEAD = (ROOT / "scenarios/acceptance.yaml").read_text()
FOR_THE_LAB = [word for setting in re.findall(r"--set (\S+)", HEAD) for word in ["--set", setting]]
RESULTS = 56


@pytest.fixture(scope="module", autouse=True, name="lab")
def fabric_lab(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FABCHECK_LAB_DIR", str(tmp_path_factory.mktemp("lab")))
        fabcheck("lab", "up", 4, "--lab-rails", 2, "--owner", os.getpid(), *KERNEL_OPTION)
        yield Lab()
        fabcheck("lab", "down")


def accept(*where, status=0):
    shown = fabcheck("run", "acceptance", *where, *FOR_THE_LAB, status=status).stdout
    return shown, reports()


def suspects(report):
    return [(each["host"], each["device"], each["cause"]) for each in report["suspects"]]


def pairs(results):
    return sorted(re.sub(r".*/|:1|#\d+", "", result["id"]) for result in results)
