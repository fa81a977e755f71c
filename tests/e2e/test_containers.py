"""The images of ci/Containerfile, run by podman as the docs and the DaemonSet say. ci/release
runs these. The base is a minimal Debian made here. The guests' memory cannot hold an image store,
so they run the image's files in place."""

import os
import re
import shlex
import subprocess

import pytest
import yaml
from conftest import Lab
from harness import KERNEL_OPTION, PASS, ROOT, fabcheck, guest, reports, run, verdicts

DOCS = (ROOT / "docs/containers.md").read_text().replace("\\\n", "")
SETTINGS = """
[containers]
cgroups = "disabled"
default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
[engine]
cgroup_manager = "cgroupfs"
events_logger = "none"
"""
STORAGE = '[storage]\ndriver = "vfs"\nrunroot = "{0}/run"\ngraphroot = "{0}/store"\n'
IN_GUEST = f"""
    mount -t tmpfs none /var/lib; mount -t cgroup2 none /sys/fs/cgroup; mkdir -p /etc/containers
    echo '{SETTINGS}' >/etc/containers/containers.conf
    echo '{STORAGE.format("/run/podman")}' >/etc/containers/storage.conf
    rdma link delete rxe0; {ROOT}/ci/fabcheck-rxe up eth0
    install -D -m 400 -o 7470 /run/fabcheck/lab/key /etc/fabcheck/key
"""


def documented(ending):
    """The options of the docs' command that has this image and command."""
    (options,) = re.findall(f"^podman run (.*) {re.escape(ending)}", DOCS, re.M)
    return " ".join(options.split())


@pytest.fixture(scope="module")
def podman(tmp_path_factory):
    """Runs shell text, with a podman that has both images in a store of its own."""
    folder = tmp_path_factory.mktemp("podman")
    (folder / "settings").write_text(SETTINGS)
    (folder / "storage").write_text(STORAGE.format(folder))
    variables = {
        "CONTAINERS_CONF": folder / "settings",
        "CONTAINERS_STORAGE_CONF": folder / "storage",
    }

    def shell(script, **options):
        # crun takes only one kind of cgroup tree, so its view of the mounts has only one.
        script = f"umount --quiet /sys/fs/cgroup/unified || true; {script}"
        command = ["unshare", "--mount", "sh", "-ec", script]
        subprocess.run(command, check=True, env=os.environ | variables, **options)

    shell("mmdebstrap --quiet --variant=apt bookworm | podman import --quiet - base")
    for build in re.findall("^podman build .*", DOCS, re.M):
        shell(
            f"BUILDAH_ISOLATION=chroot {build.replace(' -f', ' --build-arg BASE=base -f')}",
            cwd=ROOT,
        )
    return shell


@pytest.fixture(scope="module")
def image(podman, tmp_path_factory):
    folder = tmp_path_factory.mktemp("image")
    folder.chmod(0o755)
    podman(f"podman export $(podman create fabcheck) | tar -x -C {folder}")
    return f"--user 7470 --workdir /work --rootfs {folder}"


@pytest.fixture(scope="module")
def guests(image, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FABCHECK_LAB_DIR", str(tmp_path_factory.mktemp("lab")))
        fabcheck("lab", "up", "--owner", os.getpid(), *KERNEL_OPTION)
        for name in ["lab1", "lab2"]:
            guest(name, IN_GUEST)
        yield Lab()
        fabcheck("lab", "down")


def test_the_lab_runs_for_any_user_with_no_device_capability_or_network(podman):
    os.chmod(".", 0o777)
    podman(f"podman run --network none {documented('fabcheck-lab')} --user 1234 fabcheck-lab")
    assert set(verdicts(reports()["results"])) == {PASS}


def test_an_image_is_built_from_the_package_alone(podman):
    subprocess.run(
        ["cpack", "-G", "DEB", "-B", os.getcwd()], cwd=os.environ["FABCHECK_BUILD"], check=True
    )
    options = f"--build-arg BASE=base -f {ROOT}/ci/Containerfile --target agent -t packaged"
    podman(f"BUILDAH_ISOLATION=chroot podman build {options} .")
    podman("podman run --rm --network none packaged fabcheck plan smoke")


def daemon_set():
    """podman's words for its pod. The devices are those that the plugin would pass."""
    pod = yaml.safe_load((ROOT / "ci/recipes/daemonset.yml").read_text())["spec"]["template"][
        "spec"
    ]
    (container,) = pod["containers"]
    security, (mount,) = container["securityContext"], container["volumeMounts"]
    words = ["--device=/dev/infiniband", f"--volume=/run/fabcheck/lab:{mount['mountPath']}:ro"]
    words += ["--network=host"] * pod["hostNetwork"]
    words += ["--read-only"] * security["readOnlyRootFilesystem"]
    words += [f"--cap-{verb}={names[0]}" for verb, names in security["capabilities"].items()]
    return shlex.join(words), security["runAsUser"], shlex.join(container["command"])


def test_an_agent_as_in_the_docs_passes_with_one_as_in_the_daemon_set(guests, image):
    command = "fabcheck agent --key-file /key"
    guest("lab1", f"podman run {documented('fabcheck ' + command)} {image} {command}")
    options, user, command = daemon_set()
    guest("lab2", f"podman run -d {options} {image.replace('7470', str(user), 1)} {command}")
    where = [*guests.where(*guests.spare.values()), "--wait", "1m"]
    fabcheck("run", "smoke", *where)
    assert {(each["status"], each["path"]) for each in reports()["results"]} == {("pass", "fabric")}
    large = {"test": "ibv_rc_pingpong", "size": "4M", "count": 1, "rx_depth": 2, "timeout": "60s"}
    assert verdicts(run(large, where=where)) == [PASS]


@pytest.mark.parametrize(
    "wrong, instead, cause, remedy",
    [
        ("", "", None, "PASS"),
        ("--device /dev/infiniband", "", "no-device", "--device /dev/infiniband"),
        ("--rm", "--rm --tmpfs /etc/libibverbs.d:notmpcopyup", "no-provider", "ibverbs-providers"),
        ("memlock=-1", "memlock=65536", "memlock", "--ulimit memlock=-1"),
        ("--network host", "--network none", "bad-gid", "--network host"),
    ],
)
def test_each_usual_mistake_gets_its_cause_and_its_flag(
    guests, image, wrong, instead, cause, remedy
):
    options = documented("fabcheck fabcheck run smoke --local").replace(wrong, instead)
    command = f"podman run {options} {image} fabcheck run --local -- ucmatose -S 65536 -C 4"
    shown = guest("lab1", f"mkdir -p -m 777 /run/out; cd /run/out; {command}", status=bool(cause))
    assert remedy in shown and (not cause or f" {cause}: " in shown)
    assert not cause or f"| `{cause}` |" in DOCS
