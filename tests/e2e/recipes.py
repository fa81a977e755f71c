"""The commands of the CI recipes, run as each service would run them."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import yaml
from harness import FABCHECK, TIMEOUT, ROOT

RECIPES = ROOT / "ci/recipes"


@dataclass
class Job:
    name: str
    steps: list
    always: list
    artifacts: str

    def __str__(self):
        return self.name

    def run(self, hosts):
        """The status of the first step that fails."""
        variables = {"HOSTS": hosts, "FABCHECK_HOSTS": hosts, "GITHUB_STEP_SUMMARY": "shown.md"}
        variables["PATH"] = f"{Path(FABCHECK).parent}:{os.environ['PATH']}"
        shell = {"env": os.environ | variables, "timeout": TIMEOUT, "stdin": subprocess.DEVNULL}
        status = subprocess.run(["sh", "-ec", "\n".join(self.steps)], **shell).returncode
        # A run that is killed leaves only its journal.
        os.remove("fabcheck-results/junit.xml")
        subprocess.run(["sh", "-ec", "\n".join(self.always)], check=True, **shell)
        assert "github" not in self.name or "fabcheck: " in Path("shown.md").read_text()
        return status

    def published(self):
        return {path.name for path in Path(self.artifacts.removesuffix("/*")).iterdir()}


def github():
    for name, job in yaml.safe_load((RECIPES / "github-actions.yml").read_text())["jobs"].items():
        always = [step for step in job["steps"] if step.get("if") == "always()"]
        steps = [step["run"] for step in job["steps"] if "run" in step and step not in always]
        yield Job(f"github-{name}", steps, [always[0]["run"]], always[1]["with"]["path"])


def gitlab():
    file = yaml.safe_load((RECIPES / "gitlab-ci.yml").read_text())
    for name in [name for name in file if not name.startswith(".")]:
        job = file[file[name]["extends"]] | file[name]
        assert job["artifacts"]["when"] == "always"
        steps = job["before_script"] + job["script"]
        yield Job(f"gitlab-{name}", steps, job["after_script"], *job["artifacts"]["paths"])


def jenkins():
    stages, always = (RECIPES / "Jenkinsfile").read_text().split("always {")
    steps = [re.findall(r"sh '(.*)'", part) for part in [stages, always]]
    yield Job("jenkins", *steps, *re.findall(r"archiveArtifacts '(.*)'", always))


def jobs():
    return [*github(), *gitlab(), *jenkins()]
