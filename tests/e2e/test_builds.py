"""Other ways to build it, each with warnings as errors. ci/release runs these."""

import os
import re
import subprocess
from pathlib import Path

from harness import PASS, ROOT, fabcheck, reports, verdicts

LIBRARIES = """libc6-dev libibverbs-dev librdmacm-dev libyaml-dev libcjson-dev libevent-dev
    libmnl-dev libcsv-dev libssl-dev zlib1g-dev libcmocka-dev
    libibnetdisc-dev libibmad-dev libibumad-dev"""


def sh(*command, **options):
    subprocess.run(list(map(str, command)), check=True, stdin=subprocess.DEVNULL, **options)


def build(*settings, source=ROOT, **variables):
    configure = ["cmake", "-S", source, "-B", "build", "-DFABCHECK_WERROR=ON", *settings]
    sh(*configure, env=os.environ | variables)
    sh("cmake", "--build", "build", "--parallel", os.cpu_count())


def ctest(pattern):
    sh("ctest", "--output-on-failure", "--no-tests=error", "-R", pattern, cwd="build")


def test_a_clone_installs_and_runs_once_its_source_is_gone():
    sh("git", "clone", "--quiet", ROOT.as_uri(), "clone")
    build("-DBUILD_TESTING=OFF", source="clone")
    sh("cmake", "--install", "build", "--prefix", Path("prefix").resolve())
    sh("rm", "-rf", "clone", "build")
    fabcheck("run", "smoke", "--lab", program="prefix/bin/fabcheck")
    assert set(verdicts(reports()["results"])) == {PASS}


def test_clang():
    build(CC="clang")
    ctest(r"^unit\.|^lab\.traffic")


def test_aarch64():
    root = Path("root").resolve()
    packages = "--include=" + ",".join(LIBRARIES.split())
    sh("mmdebstrap", "--quiet", "--variant=extract", "--arch=arm64", packages, "bookworm", root)
    build(
        *["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64"],
        *[f"-DCMAKE_SYSROOT={root}", f"-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64;-L;{root}"],
        CC="aarch64-linux-gnu-gcc",
        PKG_CONFIG_SYSROOT_DIR=str(root),
        PKG_CONFIG_LIBDIR=f"{root}/usr/lib/aarch64-linux-gnu/pkgconfig",
    )
    assert b"aarch64" in subprocess.check_output(["file", "build/bin/fabcheck"])
    ctest(r"^unit\.")


def test_a_current_rdma_core():
    prefix = Path("rdma-core").resolve()
    sh("micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", "rdma-core")
    build(PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig")
    shown = fabcheck("doctor", "--lab", program="build/bin/fabcheck").stdout
    assert int(re.search(r"rdma-core (\d+)", shown)[1]) > 55
    ctest(r"^unit\.|^lab\.(traffic|suite|sockets|perftest|faults|causes)$")
