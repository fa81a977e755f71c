"""Agents on this machine's loopback address: who gets in, and what the others are told."""

import contextlib
import errno
import os
import signal
import socket
import ssl
import subprocess
import threading
from pathlib import Path

import pytest
from harness import closed_port, fabcheck, mentions, refusal, run, verdicts


@pytest.fixture
def agent(background, key):
    started = background("agent", "--key-file", key, "--listen", "127.0.0.1:0")
    started.address = started.line().split()[-1]
    started.port = int(started.address.split(":")[1])
    return started


def reach(hosts, key="key", status=0):
    """`plan` exits with 0 only if every host has answered."""
    return fabcheck("plan", "smoke", "--hosts", hosts, "--key-file", key, status=status).stdout


def unreachable(host, key="key"):
    (result,) = run("rdma_client", where=["--hosts", host, "--key-file", key], status=3)
    assert verdicts([result]) == [("error", "agent-unreachable")]
    assert result["endpoints"][0]["host"] == host
    return result["message"]


def test_a_host_is_reached_by_address_name_and_range_under_the_name_given(agent):
    hosts = f"localhost:{agent.port},127.0.0.[1-1]:{agent.port}"
    assert f"localhost:{agent.port}+127.0.0.1:{agent.port}" in reach(hosts)


def test_a_key_saved_by_another_editor_is_the_same_key(agent):
    Path("copy").write_bytes(
        Path("key").read_text().upper().replace("\n", "\r\n").encode("utf-8-sig")
    )
    reach(agent.address, key="copy")
    Path("copy").write_text("hunter2\n")
    told = refusal("plan", "smoke", "--hosts", agent.address, "--key-file", "copy")
    assert mentions(told, "copy") and "hunter2" not in told


def test_a_wrong_key_is_an_error_that_says_so(agent):
    fabcheck("keygen", "other")
    assert mentions(unreachable(agent.address, key="other"), "key")
    reach(agent.address)


def test_a_closed_port_is_an_error_that_says_so(key):
    with closed_port() as host:
        assert os.strerror(errno.ECONNREFUSED) in unreachable(host)
        assert "agent-unreachable" in reach(host, status=3)


def test_a_frozen_agent_is_given_up_on(agent):
    agent.process.send_signal(signal.SIGSTOP)
    assert mentions(unreachable(agent.address), "10 s")


def test_another_service_on_the_port_is_told_apart(key):
    with socket.create_server(("127.0.0.1", 0)) as server:

        def greet():
            with server.accept()[0] as connection, contextlib.suppress(ConnectionResetError):
                connection.sendall(b"SSH-2.0-OpenSSH_9.2\r\n")
                while connection.recv(4096):
                    pass

        threading.Thread(target=greet, daemon=True).start()
        message = unreachable("127.0.0.1:%d" % server.getsockname()[1])
        assert mentions(message, "fabcheck") and not mentions(message, "key")


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_tls_without_the_key_is_refused(agent, version):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.maximum_version = version
    with socket.create_connection(("127.0.0.1", agent.port), timeout=30) as plain:
        with pytest.raises((ssl.SSLError, ConnectionError)):
            context.wrap_socket(plain)
    reach(agent.address)


def test_an_agent_serves_on_past_garbage_and_silent_connections(agent):
    held = [socket.create_connection(("127.0.0.1", agent.port)) for _ in range(200)]
    held[-1].sendall(b'\x00\x00\x00\x10{"type":"hello"}')
    reach(agent.address)
    for connection in held:
        connection.close()
    agent.process.terminate()
    assert agent.wait() == 0


@pytest.mark.parametrize(
    "frame, reason",
    [
        (b"\x01\x00\x00\x01", "16 MiB"),
        (b"\x00\x00\x00\x03[1]", "JSON"),
        (b"\x00\x01\x00\x00" + b"[" * 2**16, "JSON"),
    ],
    ids=["oversized", "array", "nested"],
)
def test_an_agent_serves_on_past_a_bad_frame_under_the_right_key(background, key, frame, reason):
    listen = ["--listen", "127.0.0.1:0"]
    agent = background("agent", "--key-file", key, *listen, stderr=subprocess.STDOUT)
    address = agent.line().split()[-1]
    secret = ["-psk_identity", "fabcheck", "-psk", Path(key).read_text().strip()]
    client = ["openssl", "s_client", "-quiet", "-connect", address, *secret]
    subprocess.run(client, input=frame, capture_output=True, timeout=60)
    assert reason in agent.line()
    reach(address)


def test_a_port_in_use_is_named(agent):
    told = refusal("agent", "--key-file", "key", "--listen", agent.address)
    assert os.strerror(errno.EADDRINUSE) in told


def memory_holds(pid, *secrets):
    with open(f"/proc/{pid}/mem", "rb", 0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            start, end = (int(address, 16) for address in line.split()[0].split("-"))
            # The larger mappings are a sanitizer's shadow.
            if line.split()[1].startswith("rw") and end - start < 2**26:
                memory.seek(start)
                data = memory.read(end - start)
                if any(secret in data for secret in secrets):
                    return True
    return False


def test_the_process_that_workers_descend_from_never_had_the_key(agent):
    reach(agent.address)
    text = Path("key").read_text().strip()
    spawner = int(subprocess.check_output(["pgrep", "-P", str(agent.process.pid)]))
    assert memory_holds(agent.process.pid, bytes.fromhex(text))
    assert not memory_holds(spawner, bytes.fromhex(text), text.encode())
