<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fabcheck" tests="5" failures="3" errors="2" time="0.292">
  <testsuite name="suspects" tests="2" failures="1" errors="1" skipped="0" time="0.000" timestamp="2026-12-29T01:10:08Z">
    <testcase classname="fabcheck.suspects" name="b:rxe0:1" time="0.000">
      <failure type="no-device" message="b:rxe0:1: the kernel has rxe0, but /dev/infiniband/uverbs0 is missing">no-device: b:rxe0:1: the kernel has rxe0, but /dev/infiniband/uverbs0 is missing
Advice: Pass it into the container: --device /dev/infiniband/uverbs0, or all of /dev/infiniband. On a host, check that /dev is a devtmpfs.
</failure>
    </testcase>
    <testcase classname="fabcheck.suspects" name="c" time="0.000">
      <error type="agent-unreachable" message="c: cannot reach the agent at 127.0.0.1 port 35901: Connection refused">agent-unreachable: c: cannot reach the agent at 127.0.0.1 port 35901: Connection refused
Advice: Start 'fabcheck agent --key-file F' on the host, with the controller's key, and let its port through the firewall.
</error>
    </testcase>
  </testsuite>
  <testsuite name="command" tests="3" failures="2" errors="1" skipped="0" time="0.000" timestamp="2026-12-29T01:10:08Z">
    <testcase classname="command.rdma_client" name="command/rdma_client/b:rxe0:1+c:rxe0:1" time="0.000">
      <failure type="no-device" message="b:rxe0:1: the kernel has rxe0, but /dev/infiniband/uverbs0 is missing; c: cannot reach the agent at 127.0.0.1 port 35901: Connection refused">no-device: b:rxe0:1: the kernel has rxe0, but /dev/infiniband/uverbs0 is missing; c: cannot reach the agent at 127.0.0.1 port 35901: Connection refused
Advice: Pass it into the container: --device /dev/infiniband/uverbs0, or all of /dev/infiniband. On a host, check that /dev is a devtmpfs.
Reproduce: fabcheck run --inventory hosts.yaml --key-file key --device rxe0 --exclude d --set pairs=all --seed 1707369231 --only command/rdma_client/b:rxe0:1+c:rxe0:1 -- rdma_client
</failure>
      <system-out>path: fabric
messages: 0
bytes: 0
bytes_verified: 0
connections: 0
</system-out>
    </testcase>
    <testcase classname="command.rdma_client" name="command/rdma_client/c:rxe0:1+a:rxe0:1" time="0.000">
      <error type="agent-unreachable" message="c: cannot reach the agent at 127.0.0.1 port 35901: Connection refused">agent-unreachable: c: cannot reach the agent at 127.0.0.1 port 35901: Connection refused
Advice: Start 'fabcheck agent --key-file F' on the host, with the controller's key, and let its port through the firewall.
Reproduce: fabcheck run --inventory hosts.yaml --key-file key --device rxe0 --exclude d --set pairs=all --seed 1707369231 --only command/rdma_client/c:rxe0:1+a:rxe0:1 -- rdma_client
</error>
      <system-out>path: fabric
messages: 0
bytes: 0
bytes_verified: 0
connections: 0
</system-out>
    </testcase>
    <testcase classname="command.rdma_client" name="command/rdma_client/a:rxe0:1+b:rxe0:1" time="0.000">
      <failure type="no-device" message="b:rxe0:1: the kernel has rxe0, but /dev/infiniband/uverbs0 is missing">no-device: b:rxe0:1: the kernel has rxe0, but /dev/infiniband/uverbs0 is missing
Advice: Pass it into the container: --device /dev/infiniband/uverbs0, or all of /dev/infiniband. On a host, check that /dev is a devtmpfs.
Reproduce: fabcheck run --inventory hosts.yaml --key-file key --device rxe0 --exclude d --set pairs=all --seed 1707369231 --only command/rdma_client/a:rxe0:1+b:rxe0:1 -- rdma_client
</failure>
      <system-out>path: fabric
messages: 0
bytes: 0
bytes_verified: 0
connections: 0
</system-out>
    </testcase>
  </testsuite>
</testsuites>
