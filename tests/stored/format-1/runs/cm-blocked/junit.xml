<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fabcheck" tests="2" failures="2" errors="0" time="2.836">
  <testsuite name="suspects" tests="1" failures="1" errors="0" skipped="0" time="0.000" timestamp="2026-12-29T01:10:03Z">
    <testcase classname="fabcheck.suspects" name="between lab1:rxe0:1 and lab2:rxe0:1" time="0.000">
      <failure type="cm-failed" message="the evidence cannot separate the two ends: neither could be tried with a partner that is known to be good. The failure: datagrams cross by verbs, both ways, and a second connection through rdma_cm failed too. The case: lab1:rxe0:1 (server): no progress for 1 s while waiting for connection 1 of 1; the client was waiting for connection 1 of 1">cm-failed: the evidence cannot separate the two ends: neither could be tried with a partner that is known to be good. The failure: datagrams cross by verbs, both ways, and a second connection through rdma_cm failed too. The case: lab1:rxe0:1 (server): no progress for 1 s while waiting for connection 1 of 1; the client was waiting for connection 1 of 1
Advice: rdma_cm talks to queue pair 1: look for a filter on that. On InfiniBand, check that the subnet manager answers path queries; on RoCE, that 'cma_roce_mode' is the same on both hosts.
</failure>
    </testcase>
  </testsuite>
  <testsuite name="command" tests="1" failures="1" errors="0" skipped="0" time="2.550" timestamp="2026-12-29T01:10:03Z">
    <testcase classname="command.rdma_client" name="command/rdma_client/lab1:rxe0:1+lab2:rxe0:1" time="2.550">
      <failure type="cm-failed" message="datagrams cross by verbs, both ways, and a second connection through rdma_cm failed too. The case: lab1:rxe0:1 (server): no progress for 1 s while waiting for connection 1 of 1; the client was waiting for connection 1 of 1">cm-failed: datagrams cross by verbs, both ways, and a second connection through rdma_cm failed too. The case: lab1:rxe0:1 (server): no progress for 1 s while waiting for connection 1 of 1; the client was waiting for connection 1 of 1
Advice: rdma_cm talks to queue pair 1: look for a filter on that. On InfiniBand, check that the subnet manager answers path queries; on RoCE, that 'cma_roce_mode' is the same on both hosts.
Reproduce: fabcheck run --lab=2 --lab-rails 2 --lab-fault block-cm --device rxe0 --set timeout=1s --seed 17989138 --only command/rdma_client/lab1:rxe0:1+lab2:rxe0:1 -- rdma_client
</failure>
      <system-out>path: fabric
messages: 0
bytes: 0
bytes_verified: 0
retransmits: 0
link_errors: 0
connections: 0
</system-out>
    </testcase>
  </testsuite>
</testsuites>
