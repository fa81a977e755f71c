"""docs/example.md: from the portable tarball to a sign-off, by ssh and without root, on guests that
have no fabcheck and none of its libraries."""

import csv
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import launchers
import pytest
from fabric import fabric_lab, suspects  # noqa: F401
from harness import PASS, ROOT, fabcheck, guest, reports, verdicts

NOBODY = 65534
BARE_HOST = """
    echo 'tester:x:4000:4000::/run/tester:/bin/sh' >>/etc/passwd
    mkdir -m 700 /run/tester; chown 4000 /run/tester
    rm -f /usr/local/bin/fabcheck; cd /usr/lib/$(uname -m)-linux-gnu
    rm libyaml-0.so* libcjson.so* libevent*.so* libcsv.so*
"""
PLACES = "/run/tester /var/tmp"
QUICK = "--set dscp=26 -- rdma_client"
EXAMPLE = (ROOT / "docs/example.md").read_text()


class Engineer:
    """A user without privileges, with a folder and an ssh that reaches the guests."""

    def __init__(self, lab, folder):
        self.folder = folder
        (folder / "ssh").mkdir()
        launchers.start_sshd(lab, folder / "ssh", user="tester")
        launchers.in_each(lab.spare, BARE_HOST)
        self.user = {"user": NOBODY, "group": NOBODY} if os.geteuid() == 0 else {}
        self.path = f"{folder}/ssh:/usr/bin:/bin"

    def take(self, source):
        shutil.copy(source, self.folder)
        if self.user:
            subprocess.run(["chown", "-R", f"{NOBODY}", self.folder], check=True)

    def type(self, command, status=0):
        environment = {"PATH": self.path, "HOME": str(self.folder)}
        options = {"cwd": self.folder, "env": environment, "timeout": 900, **self.user}
        done = fabcheck("-ec", command, program="sh", status=status, **options)
        print(f"$ {command}\n{done.stderr}{done.stdout}")
        return done.stderr + done.stdout


@pytest.fixture(scope="module")
def engineer(lab):
    with tempfile.TemporaryDirectory() as folder:
        yield Engineer(lab, Path(folder))


@pytest.fixture(scope="module")
def portable():
    made = subprocess.check_output([ROOT / "ci/package", "--portable"], text=True)
    return {Path(line).suffix: Path(line) for line in made.splitlines()[-2:]}


@pytest.fixture(scope="module")
def tree(portable, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tree")
    subprocess.run(
        ["tar", "-xf", portable[".gz"], "--strip-components=1", "-C", folder], check=True
    )
    return folder


def message_of(folder, host):
    (found,) = [each for each in reports(folder)["hosts"] if each["name"] == host]
    return found.get("message", "")


def test_a_home_that_is_noexec_or_full_is_passed_over_and_named_if_no_place_is_left(
    engineer, change
):
    engineer.take(os.environ["FABCHECK"])
    mounts = """mount -t tmpfs -o noexec,uid=4000 none /run/tester
        mount -t tmpfs -o size=64k,mode=1777 none /var/tmp"""
    change("lab1", mounts, f"umount {PLACES}; rm -r /tmp/fabcheck-4000")
    closed = "mount -t tmpfs -o ro none /tmp"
    change("lab2", f"{mounts}; {closed}", f"umount {PLACES} /tmp")
    engineer.type(f"./fabcheck run --ssh lab1,lab2 {QUICK}", status=3)
    results = engineer.folder / "fabcheck-results"
    assert not message_of(results, "lab1") and guest("lab1", "ls /tmp/fabcheck-4000/*/bin")
    for cause in ["(noexec)", "No space left on device", "Read-only file system"]:
        assert cause in message_of(results, "lab2")
    assert not guest("lab2", f"find {PLACES} -type f")


@pytest.mark.slow
def test_the_example_of_the_manual(engineer, portable, fault):
    engineer.take(portable[".gz"])
    inventory = re.search(r"```yaml\n(# inventory.*?)```", EXAMPLE, re.S)[1]
    (engineer.folder / "hosts.yaml").write_text(inventory)
    commands = re.findall(r"^\$ ((?:.*\\\n)*.*)", EXAMPLE, re.M)
    unpack, add_to_path, doctor, plan, night, rerun, sign_off = commands
    engineer.type(unpack)
    engineer.path = engineer.type(f"{add_to_path}; echo $PATH").strip()

    assert "sent fabcheck to 4 hosts" in engineer.type(doctor)
    assert "sent" not in engineer.type(plan)
    fabcheck("lab", "fault", "corrupt,guest=lab2:rxe0", "mtu=600,guest=lab3:rxe1")
    engineer.type(night, status=1)
    report = reports(engineer.folder / "night1")
    faults = [("lab2", "rxe0", "data-corruption"), ("lab3", "rxe1", "path-mtu")]
    assert sorted(suspects(report)) == faults
    with open(engineer.folder / "night1/ports.csv", newline="") as file:
        confirmed = [row["host"] for row in csv.DictReader(file) if row["verdict"] == "confirmed"]
    assert sorted(confirmed) == ["lab2", "lab3"]

    fault("none")
    engineer.type(rerun)
    engineer.type(sign_off)
    signed = reports(engineer.folder / "signoff")
    assert verdicts(signed["results"]) == [PASS] * len(report["results"])
    assert sorted(each["host"] for each in signed["mended"]) == ["lab2", "lab3"]
    for folder in ["night1", "signoff"]:
        shutil.copytree(engineer.folder / folder, folder)


@pytest.mark.slow
def test_it_runs_under_glibc_2_28_with_the_newest_rdma_core(tree):
    """Debian's rdma-core needs a newer glibc, and conda-forge's does not."""
    work = ROOT / "build-package/portable"
    create = ["micromamba", "create", "--quiet", "--yes", "--prefix", work / "rdma-core"]
    subprocess.run([*create, "--override-channels", "-c", "conda-forge", "rdma-core"], check=True)
    (loader,) = work.glob("prefix/*-conda-linux-gnu/sysroot/lib64/ld-linux*")
    under = [loader, "--library-path", f"{loader.parent}:{work}/rdma-core/lib"]
    # Started so, it cannot tell where its shipped scenarios are.
    smoke = tree / "share/fabcheck/scenarios/smoke.yaml"
    command = [*under, tree / "bin/fabcheck", "run", smoke, "--local", "--device", "rxe0"]
    guest("lab4", f"cd /run; {shlex.join(map(str, command))}")
    report = json.loads(guest("lab4", "cat /run/fabcheck-results/results.json"))
    assert set(verdicts(report["results"])) == {PASS}
    assert int(report["hosts"][0]["rdma_core"].split(".")[0]) >= 60


@pytest.mark.slow
def test_the_rpm_has_the_tarballs_files_and_needs_only_glibc_and_rdma_core(portable, tree):
    def query(option):
        return subprocess.check_output(["rpm", "-qp", option, portable[".rpm"]], text=True).split(
            "\n"
        )

    files = {f"/usr/{path.relative_to(tree)}" for path in tree.rglob("*") if path.is_file()}
    assert files < set(query("--list")) and "/usr/lib/fabcheck/libcjson.so.1" in files
    needed = {line.split(".")[0] for line in query("--requires") if line.startswith("lib")}
    assert needed == {"libc", "libibverbs", "librdmacm"}
    assert not [line for line in query("--provides") if line.startswith("lib")]
