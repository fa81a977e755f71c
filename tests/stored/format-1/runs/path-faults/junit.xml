<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fabcheck" tests="4" failures="4" errors="0" time="2.499">
  <testsuite name="suspects" tests="1" failures="1" errors="0" skipped="0" time="0.000" timestamp="2026-12-29T01:10:00Z">
    <testcase classname="fabcheck.suspects" name="between lab1:rxe0:1 and lab2:rxe0:1" time="0.000">
      <failure type="path-mtu" message="the evidence cannot separate the two ends: neither could be tried with a partner that is known to be good. The failure: IP packets of up to 900 bytes cross between lab1:rxe0:1 and lab2:rxe0:1, either way, and larger ones vanish, though the ports send up to 1080. The case: lab1:rxe0:1 (server): no progress for 1 s while waiting for the acknowledgement of message 1 of 5 on connection 1; the client was waiting for message 1 of 5 on connection 1">path-mtu: the evidence cannot separate the two ends: neither could be tried with a partner that is known to be good. The failure: IP packets of up to 900 bytes cross between lab1:rxe0:1 and lab2:rxe0:1, either way, and larger ones vanish, though the ports send up to 1080. The case: lab1:rxe0:1 (server): no progress for 1 s while waiting for the acknowledgement of message 1 of 5 on connection 1; the client was waiting for message 1 of 5 on connection 1
Advice: Raise the MTU of every switch and router between the two ports, or lower that of their interfaces.
</failure>
    </testcase>
  </testsuite>
  <testsuite name="faults" tests="3" failures="3" errors="0" skipped="0" time="2.338" timestamp="2026-12-29T01:10:00Z">
    <testcase classname="faults.large" name="faults/large[count=5,size=1000]/lab1:rxe0:1+lab2:rxe0:1" time="1.912">
      <failure type="path-mtu" message="IP packets of up to 900 bytes cross between lab1:rxe0:1 and lab2:rxe0:1, either way, and larger ones vanish, though the ports send up to 1080. The case: lab1:rxe0:1 (server): no progress for 1 s while waiting for the acknowledgement of message 1 of 5 on connection 1; the client was waiting for message 1 of 5 on connection 1">path-mtu: IP packets of up to 900 bytes cross between lab1:rxe0:1 and lab2:rxe0:1, either way, and larger ones vanish, though the ports send up to 1080. The case: lab1:rxe0:1 (server): no progress for 1 s while waiting for the acknowledgement of message 1 of 5 on connection 1; the client was waiting for message 1 of 5 on connection 1
Advice: Raise the MTU of every switch and router between the two ports, or lower that of their interfaces.
Reproduce: fabcheck run faults.yaml --lab=2 --lab-rails 2 --lab-fault mtu=900 --lab-fault dscp --device rxe0 --seed 1166625006 --only 'faults/large[count=5,size=1000]/lab1:rxe0:1+lab2:rxe0:1'
</failure>
      <system-out>path: fabric
messages: 0
bytes: 0
bytes_verified: 0
retransmits: 1
link_errors: 0
connections: 1
</system-out>
    </testcase>
    <testcase classname="faults.marked" name="faults/marked[count=5,dscp=26]/lab1:rxe0:1+lab2:rxe0:1" time="0.216">
      <failure type="tos-rewritten" message="DSCP 26 from lab1:rxe0:1 arrives at lab2:rxe0:1 as 0; DSCP 26 from lab2:rxe0:1 arrives at lab1:rxe0:1 as 0">tos-rewritten: DSCP 26 from lab1:rxe0:1 arrives at lab2:rxe0:1 as 0; DSCP 26 from lab2:rxe0:1 arrives at lab1:rxe0:1 as 0
Advice: Have every switch port on the path trust DSCP, and check that the sender's driver sets no class for the whole port. If the fabric remarks on purpose, set 'dscp' under 'expect'.
Reproduce: fabcheck run faults.yaml --lab=2 --lab-rails 2 --lab-fault mtu=900 --lab-fault dscp --device rxe0 --seed 1166625006 --only 'faults/marked[count=5,dscp=26]/lab1:rxe0:1+lab2:rxe0:1'
</failure>
      <system-out>path: fabric
messages: 10
bytes: 1000
bytes_verified: 1000
lost: 0
retransmits: 0
link_errors: 0
connections: 1
</system-out>
    </testcase>
    <testcase classname="faults.slow" name="faults/slow[count=5,size=8]/lab1:rxe0:1+lab2:rxe0:1" time="0.210">
      <failure type="below-threshold" message="max_latency_p50 wants 1 ns, and 6.01 ms was measured">below-threshold: max_latency_p50 wants 1 ns, and 6.01 ms was measured
Advice: Check the link's rate and width, the endpoints' counters, and other load on the hosts.
Reproduce: fabcheck run faults.yaml --lab=2 --lab-rails 2 --lab-fault mtu=900 --lab-fault dscp --device rxe0 --seed 1166625006 --only 'faults/slow[count=5,size=8]/lab1:rxe0:1+lab2:rxe0:1'
</failure>
      <system-out>path: fabric
messages: 10
bytes: 80
bytes_verified: 80
lost: 0
link_errors: 0
connections: 1
bandwidth_bps: 5297
latency_min_ns: 4830822
latency_mean_ns: 6040863
latency_p50_ns: 6012928
latency_p99_ns: 7447641
latency_p999_ns: 7447641
latency_max_ns: 7447641
</system-out>
    </testcase>
  </testsuite>
</testsuites>
