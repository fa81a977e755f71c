<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fabcheck" tests="7" failures="0" errors="0" time="6.519">
  <testsuite name="nightly" tests="7" failures="0" errors="0" skipped="1" time="5.001" timestamp="2026-12-29T01:09:46Z">
    <testcase classname="nightly.ucmatose" name="nightly/ucmatose[ack_timeout=19,count=5]/lab2:rxe0:1+lab3:rxe0:1" time="0.426">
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
    <testcase classname="nightly.ucmatose" name="nightly/ucmatose[ack_timeout=19,count=5]/lab3:rxe0:1+lab1:rxe0:1" time="3.513">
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
    <testcase classname="nightly.ucmatose" name="nightly/ucmatose[ack_timeout=19,count=5]/lab1:rxe0:1+lab2:rxe0:1" time="0.255">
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
    <testcase classname="nightly.ib_write_bw" name="nightly/ib_write_bw[ack_timeout=19,count=20,size=1024,tx_depth=4]/lab1:rxe0:1+lab2:rxe0:1" time="0.225">
      <system-out>Warning: min_vs_peers cannot tell whether lab1:rxe0:1 is slow: it is in most of the pairs
path: fabric
messages: 20
bytes: 20480
bytes_verified: 4096
lost: 0
retransmits: 0
link_errors: 0
connections: 1
bandwidth_bps: 4468869
messages_per_s: 545
</system-out>
    </testcase>
    <testcase classname="nightly.ib_write_bw" name="nightly/ib_write_bw[ack_timeout=19,count=20,size=1024,tx_depth=4]/lab3:rxe0:1+lab1:rxe0:1" time="0.238">
      <system-out>Warning: min_vs_peers cannot tell whether lab3:rxe0:1 is slow: it is in most of the pairs
path: fabric
messages: 20
bytes: 20480
bytes_verified: 4096
lost: 0
retransmits: 0
link_errors: 0
connections: 1
bandwidth_bps: 4360495
messages_per_s: 532
</system-out>
    </testcase>
    <testcase classname="nightly.ib_write_bw" name="nightly/ib_write_bw[ack_timeout=19,count=20,size=1024,tx_depth=4]/lab2:rxe0:1+lab3:rxe0:1" time="0.216">
      <system-out>Warning: min_vs_peers cannot tell whether lab2:rxe0:1 is slow: it is in most of the pairs
path: fabric
messages: 20
bytes: 20480
bytes_verified: 4096
lost: 0
retransmits: 0
link_errors: 0
connections: 1
bandwidth_bps: 2349976
messages_per_s: 286
</system-out>
    </testcase>
    <testcase classname="nightly.rdma_xclient" name="nightly/rdma_xclient[ack_timeout=19,transport=xrc]/lab1:rxe0:1+lab2:rxe0:1" time="0.125">
      <skipped type="unsupported" message="lab1:rxe0:1 (server): the device has no XRC">unsupported: lab1:rxe0:1 (server): the device has no XRC
Advice: Run this case on a device that has the feature, or take it out of the scenario.
Reproduce: fabcheck run nightly.yaml --lab=3 --lab-rails 2 --device rxe0 --seed 2133308441 --only 'nightly/rdma_xclient[ack_timeout=19,transport=xrc]/lab1:rxe0:1+lab2:rxe0:1'
</skipped>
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
