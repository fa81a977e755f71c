<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fabcheck" tests="2" failures="2" errors="0" time="2.543">
  <testsuite name="suspects" tests="1" failures="1" errors="0" skipped="0" time="0.000" timestamp="2026-12-29T01:10:19Z">
    <testcase classname="fabcheck.suspects" name="between lab1:rxe0:1 and lab2:rxe0:1" time="0.000">
      <failure type="wrong-interface" message="the evidence cannot separate the two ends: neither could be tried with a partner that is known to be good. The failure: lab1:rxe0:1: its neighbour entry for 198.18.0.2 leads to the interface eth1 of lab2, and not to eth0. The case: lab1:rxe0:1 (server): no progress for 1 s while waiting for connection 1 of 1; the client was waiting for connection 1 of 1">wrong-interface: the evidence cannot separate the two ends: neither could be tried with a partner that is known to be good. The failure: lab1:rxe0:1: its neighbour entry for 198.18.0.2 leads to the interface eth1 of lab2, and not to eth0. The case: lab1:rxe0:1 (server): no progress for 1 s while waiting for connection 1 of 1; the client was waiting for connection 1 of 1
Advice: Give each interface a subnet of its own. Or have each answer only for its own address: sysctl net.ipv4.conf.all.arp_ignore=1 and arp_announce=2, then 'ip neigh flush all' on the other hosts.
</failure>
    </testcase>
  </testsuite>
  <testsuite name="command" tests="1" failures="1" errors="0" skipped="0" time="2.373" timestamp="2026-12-29T01:10:19Z">
    <testcase classname="command.rdma_client" name="command/rdma_client/lab1:rxe0:1+lab2:rxe0:1" time="2.373">
      <failure type="wrong-interface" message="lab1:rxe0:1: its neighbour entry for 198.18.0.2 leads to the interface eth1 of lab2, and not to eth0. The case: lab1:rxe0:1 (server): no progress for 1 s while waiting for connection 1 of 1; the client was waiting for connection 1 of 1">wrong-interface: lab1:rxe0:1: its neighbour entry for 198.18.0.2 leads to the interface eth1 of lab2, and not to eth0. The case: lab1:rxe0:1 (server): no progress for 1 s while waiting for connection 1 of 1; the client was waiting for connection 1 of 1
Advice: Give each interface a subnet of its own. Or have each answer only for its own address: sysctl net.ipv4.conf.all.arp_ignore=1 and arp_announce=2, then 'ip neigh flush all' on the other hosts.
Reproduce: fabcheck run --lab=2 --lab-rails 2 --lab-fault block-rdma --device rxe0 --set timeout=1s --seed 3479291804 --only command/rdma_client/lab1:rxe0:1+lab2:rxe0:1 -- rdma_client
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
