<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fabcheck" tests="8" failures="3" errors="0" time="2.620">
  <testsuite name="suspects" tests="1" failures="1" errors="0" skipped="0" time="0.000" timestamp="2026-12-29T01:09:53Z">
    <testcase classname="fabcheck.suspects" name="lab3:rxe0:1" time="0.000">
      <failure type="data-corruption" message="it failed in 1 of its 1 pair of a case, and again with lab2:rxe0:1, which passes with others. One failure: lab1:rxe0:1 (client): message 1 on connection 1: at offset 17 expected 0xe4 and got 0x64 (1 of 100 bytes wrong)">data-corruption: it failed in 1 of its 1 pair of a case, and again with lab2:rxe0:1, which passes with others. One failure: lab1:rxe0:1 (client): message 1 on connection 1: at offset 17 expected 0xe4 and got 0x64 (1 of 100 bytes wrong)
Advice: Take the suspect out of service. The link's CRC did not catch this, so it is an adapter, its PCIe slot, host memory, or a switch that rewrites packets.
</failure>
    </testcase>
  </testsuite>
  <testsuite name="nightly" tests="7" failures="2" errors="0" skipped="2" time="1.430" timestamp="2026-12-29T01:09:53Z">
    <testcase classname="nightly.ucmatose" name="nightly/ucmatose[ack_timeout=19,count=5]/lab2:rxe0:1+lab3:rxe0:1" time="0.207">
      <skipped type="data-corruption" message="lab2:rxe0:1 (server): message 1 on connection 1: at offset 32 expected 0x2e and got 0xae (1 of 100 bytes wrong)">data-corruption: lab2:rxe0:1 (server): message 1 on connection 1: at offset 32 expected 0x2e and got 0xae (1 of 100 bytes wrong)
Advice: Take the suspect out of service. The link's CRC did not catch this, so it is an adapter, its PCIe slot, host memory, or a switch that rewrites packets.
Known failure: Cable on order, ticket &lt;4211&gt;
Reproduce: fabcheck run nightly.yaml --lab=3 --lab-rails 2 --lab-fault corrupt,from=lab3 --device rxe0 --baseline first-night --seed 1108415111 --only 'nightly/ucmatose[ack_timeout=19,count=5]/lab2:rxe0:1+lab3:rxe0:1'
</skipped>
      <system-out>path: fabric
messages: 6
bytes: 600
bytes_verified: 500
retransmits: 0
link_errors: 0
connections: 1
</system-out>
    </testcase>
    <testcase classname="nightly.ucmatose" name="nightly/ucmatose[ack_timeout=19,count=5]/lab3:rxe0:1+lab1:rxe0:1" time="0.190">
      <failure type="data-corruption" message="lab1:rxe0:1 (client): message 1 on connection 1: at offset 17 expected 0xe4 and got 0x64 (1 of 100 bytes wrong)">data-corruption: lab1:rxe0:1 (client): message 1 on connection 1: at offset 17 expected 0xe4 and got 0x64 (1 of 100 bytes wrong)
Advice: Take the suspect out of service. The link's CRC did not catch this, so it is an adapter, its PCIe slot, host memory, or a switch that rewrites packets.
Reproduce: fabcheck run nightly.yaml --lab=3 --lab-rails 2 --lab-fault corrupt,from=lab3 --device rxe0 --baseline first-night --seed 1108415111 --only 'nightly/ucmatose[ack_timeout=19,count=5]/lab3:rxe0:1+lab1:rxe0:1'
</failure>
      <system-out>path: fabric
messages: 1
bytes: 100
bytes_verified: 0
retransmits: 0
link_errors: 0
connections: 1
</system-out>
    </testcase>
    <testcase classname="nightly.ucmatose" name="nightly/ucmatose[ack_timeout=19,count=5]/lab1:rxe0:1+lab2:rxe0:1" time="0.217">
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
    <testcase classname="nightly.ib_write_bw" name="nightly/ib_write_bw[ack_timeout=19,count=20,size=1024,tx_depth=4]/lab2:rxe0:1+lab3:rxe0:1" time="0.258">
      <failure type="data-corruption" message="lab2:rxe0:1 (server): message 17 on connection 1: at offset 135 expected 0x7c and got 0xfc (1 of 896 bytes wrong)">data-corruption: lab2:rxe0:1 (server): message 17 on connection 1: at offset 135 expected 0x7c and got 0xfc (1 of 896 bytes wrong)
Advice: Take the suspect out of service. The link's CRC did not catch this, so it is an adapter, its PCIe slot, host memory, or a switch that rewrites packets.
Reproduce: fabcheck run nightly.yaml --lab=3 --lab-rails 2 --lab-fault corrupt,from=lab3 --device rxe0 --baseline first-night --seed 1108415111 --only 'nightly/ib_write_bw[ack_timeout=19,count=20,size=1024,tx_depth=4]/lab2:rxe0:1+lab3:rxe0:1'
</failure>
      <system-out>path: fabric
messages: 20
bytes: 20480
bytes_verified: 128
retransmits: 0
link_errors: 0
connections: 1
</system-out>
    </testcase>
    <testcase classname="nightly.ib_write_bw" name="nightly/ib_write_bw[ack_timeout=19,count=20,size=1024,tx_depth=4]/lab1:rxe0:1+lab2:rxe0:1" time="0.206">
      <system-out>Warning: min_vs_peers cannot tell whether lab1:rxe0:1 is slow: it is in most of the pairs
path: fabric
messages: 20
bytes: 20480
bytes_verified: 4096
lost: 0
retransmits: 0
link_errors: 0
connections: 1
bandwidth_bps: 4133509
messages_per_s: 504
</system-out>
    </testcase>
    <testcase classname="nightly.ib_write_bw" name="nightly/ib_write_bw[ack_timeout=19,count=20,size=1024,tx_depth=4]/lab3:rxe0:1+lab1:rxe0:1" time="0.230">
      <system-out>Warning: min_vs_peers cannot tell whether lab1:rxe0:1 is slow: it is in most of the pairs
path: fabric
messages: 20
bytes: 20480
bytes_verified: 4096
lost: 0
retransmits: 0
link_errors: 0
connections: 1
bandwidth_bps: 3935596
messages_per_s: 480
</system-out>
    </testcase>
    <testcase classname="nightly.rdma_xclient" name="nightly/rdma_xclient[ack_timeout=19,transport=xrc]/lab1:rxe0:1+lab2:rxe0:1" time="0.119">
      <skipped type="unsupported" message="lab1:rxe0:1 (server): the device has no XRC">unsupported: lab1:rxe0:1 (server): the device has no XRC
Advice: Run this case on a device that has the feature, or take it out of the scenario.
Reproduce: fabcheck run nightly.yaml --lab=3 --lab-rails 2 --lab-fault corrupt,from=lab3 --device rxe0 --baseline first-night --seed 1108415111 --only 'nightly/rdma_xclient[ack_timeout=19,transport=xrc]/lab1:rxe0:1+lab2:rxe0:1'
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
