<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fabcheck" tests="2" failures="0" errors="1" time="0.376">
  <testsuite name="command" tests="1" failures="0" errors="0" skipped="1" time="0.000" timestamp="2026-12-29T01:10:10Z">
    <testcase classname="command.rdma_client" name="command/rdma_client/a:rxe0:1+b:rxe0:1" time="0.000">
      <skipped type="no-ip-address" message="b:rxe0:1: the port has no IP address">no-ip-address: b:rxe0:1: the port has no IP address
Advice: Give the port an IP address of that family; on InfiniBand that takes IPoIB, and in a container --network host.
Reproduce: fabcheck run --inventory hosts.yaml --key-file key --device rxe0 --seed 2001680292 --only command/rdma_client/a:rxe0:1+b:rxe0:1 -- rdma_client
</skipped>
      <system-out>path: fabric
messages: 0
bytes: 0
bytes_verified: 0
connections: 0
</system-out>
    </testcase>
  </testsuite>
  <testsuite name="fabcheck" tests="1" failures="0" errors="1" skipped="0" time="0.000" timestamp="2026-12-29T01:10:10Z">
    <testcase classname="fabcheck.run" name="the run as a whole" time="0.000">
      <error type="nothing-passed" message="nothing passed">The run proves too little: nothing passed
</error>
    </testcase>
  </testsuite>
</testsuites>
