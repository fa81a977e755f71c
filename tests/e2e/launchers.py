"""A real sshd and a real Slurm, started in the lab's guests."""

import os
import shutil
import subprocess
from pathlib import Path

from harness import eventually, fabcheck, guest

# An empty home, and a login script that talks on both streams and leaves its last line open.
SSHD = """
    mkdir -p /run/sshd /run/ssh-test; cd /run/ssh-test
    cat >host_key <<'END'
{host_key}END
    chmod 600 host_key
    echo '{user_key}' >authorized
    echo 'Authorised use only' >banner
    echo 'echo "Welcome to $(uname -n)"; echo "no modules" >&2; printf "0 new mails"' >.bashrc
    ln -sf /run/fabcheck/bin/fabcheck /usr/local/bin/
    sed -i 's|^root:[^:]*:0:0:.*|root:x:0:0::/run/ssh-test:/bin/bash|' /etc/passwd
    /usr/sbin/sshd -f /dev/null -p 7470 -h $PWD/host_key -o PidFile=$PWD/pid -o StrictModes=no \\
        -o AuthorizedKeysFile=$PWD/authorized -o Banner=$PWD/banner \\
        -o KexAlgorithms=curve25519-sha256
"""
SSH_CONFIG = """
Host *
    IdentityFile {folder}/user_key
    UserKnownHostsFile {folder}/known_hosts
    HostKeyAlias guest
    User {user}
    RequestTTY force
"""
SLURM_CONFIG = """
ClusterName=lab
SlurmctldHost=lab1
SlurmUser=root
AuthType=auth/munge
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
StateSaveLocation=/run/slurm/state
SlurmdSpoolDir=/run/slurm/spool
SlurmctldLogFile=/run/slurm/slurmctld.log
SlurmdLogFile=/run/slurm/slurmd.log
MessageTimeout=20
NodeName=node[1-4] NodeHostname=lab[1-4] NodeAddr=198.18.0.[1-4] CPUs=1
PartitionName=all Nodes=ALL Default=YES
"""
SLURMD = """
    mkdir -p /etc/slurm /run/slurm/state /run/slurm/spool /run/munge; cd /run/slurm
    echo '{config}' >/etc/slurm/slurm.conf
    mount -t tmpfs none /sys/fs/cgroup; mkdir /sys/fs/cgroup/systemd /sys/fs/cgroup/freezer
    mount -t cgroup -o none,name=systemd none /sys/fs/cgroup/systemd
    mount -t cgroup -o freezer none /sys/fs/cgroup/freezer
    echo '{key}' >munge.key; chmod 600 munge.key
    munged --force --key-file munge.key --log-file munge.log --seed-file munge.seed 2>/dev/null
    [ $(uname -n) != lab1 ] || slurmctld
    slurmd
"""


def in_each(names, script):
    """All at once, since each takes seconds."""
    command = [os.environ["FABCHECK"], "lab", "exec"]
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    started = [subprocess.Popen([*command, name, "sh", "-ec", script], **quiet) for name in names]
    assert [each.wait(timeout=180) for each in started] == [0] * len(started)


def start_sshd(lab, folder, user="root"):
    """Returns a folder with an ssh that has the guests in its configuration, as a user's would."""
    for name in ["host_key", "user_key"]:
        subprocess.run(
            ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True
        )
    user_key = (folder / "user_key.pub").read_text().strip()
    in_each(lab.spare, SSHD.format(host_key=(folder / "host_key").read_text(), user_key=user_key))

    (folder / "known_hosts").write_text("guest " + (folder / "host_key.pub").read_text())
    hosts = [
        f"Host {name}\n HostName 127.0.0.1\n Port {address.split(':')[1]}\n"
        for name, address in lab.spare.items()
    ]
    (folder / "config").write_text("".join(hosts) + SSH_CONFIG.format(folder=folder, user=user))
    (folder / "ssh").write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {folder}/config "$@"\n')
    (folder / "ssh").chmod(0o755)
    return folder


def start_slurm(lab):
    in_each(lab.agent, SLURMD.format(config=SLURM_CONFIG, key=os.urandom(32).hex()))
    eventually(lambda: guest("lab1", "sinfo -h -t idle -o %D").strip() == "4", timeout=120)


def run_in_allocation(script, status):
    """Runs a script as a job on all nodes, and makes the reports here from its journal."""
    job = ["salloc", "--quiet", "--nodes=4", "--no-kill", "sh", "-c", f"cd /run/slurm; {script}"]
    shown = fabcheck("lab", "exec", "lab1", *job, status=status).stdout
    journal = guest("lab1", "cat /run/slurm/fabcheck-results/journal.jsonl")
    Path("fabcheck-results").mkdir(exist_ok=True)
    Path("fabcheck-results/journal.jsonl").write_text(journal)
    fabcheck("report", "fabcheck-results", status=status)
    return shown
