<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fabcheck" tests="4" failures="4" errors="0" time="1.497">
  <testsuite name="suspects" tests="1" failures="1" errors="0" skipped="0" time="0.000" timestamp="2026-12-29T01:10:06Z">
    <testcase classname="fabcheck.suspects" name="the whole rail (rxe0)" time="0.000">
      <failure type="data-corruption" message="no pair on it passed a case, so suspect what they share: the switches, the hosts' set-up, or the scenario. One of 3 failures in that case: lab2:rxe0:1 (client): message 1 on connection 1: at offset 14 expected 0xa7 and got 0xe7 (1 of 16 bytes wrong)">data-corruption: no pair on it passed a case, so suspect what they share: the switches, the hosts' set-up, or the scenario. One of 3 failures in that case: lab2:rxe0:1 (client): message 1 on connection 1: at offset 14 expected 0xa7 and got 0xe7 (1 of 16 bytes wrong)
Advice: Take the suspect out of service. The link's CRC did not catch this, so it is an adapter, its PCIe slot, host memory, or a switch that rewrites packets.
</failure>
    </testcase>
  </testsuite>
  <testsuite name="command" tests="3" failures="3" errors="0" skipped="0" time="0.645" timestamp="2026-12-29T01:10:06Z">
    <testcase classname="command.rdma_client" name="command/rdma_client/lab1:rxe0:1+lab2:rxe0:1" time="0.207">
      <failure type="data-corruption" message="lab2:rxe0:1 (client): message 1 on connection 1: at offset 14 expected 0xa7 and got 0xe7 (1 of 16 bytes wrong)">data-corruption: lab2:rxe0:1 (client): message 1 on connection 1: at offset 14 expected 0xa7 and got 0xe7 (1 of 16 bytes wrong)
Advice: Take the suspect out of service. The link's CRC did not catch this, so it is an adapter, its PCIe slot, host memory, or a switch that rewrites packets.
Reproduce: fabcheck run --lab=3 --lab-rails 2 --lab-fault corrupt --device rxe0 --set pairs=ring --seed 1563077846 --only command/rdma_client/lab1:rxe0:1+lab2:rxe0:1 -- rdma_client
</failure>
      <system-out>path: fabric
messages: 2
bytes: 32
bytes_verified: 0
retransmits: 0
link_errors: 0
connections: 1
</system-out>
    </testcase>
    <testcase classname="command.rdma_client" name="command/rdma_client/lab3:rxe0:1+lab1:rxe0:1" time="0.215">
      <failure type="data-corruption" message="lab1:rxe0:1 (client): message 1 on connection 1: at offset 9 expected 0x13 and got 0x12 (1 of 16 bytes wrong)">data-corruption: lab1:rxe0:1 (client): message 1 on connection 1: at offset 9 expected 0x13 and got 0x12 (1 of 16 bytes wrong)
Advice: Take the suspect out of service. The link's CRC did not catch this, so it is an adapter, its PCIe slot, host memory, or a switch that rewrites packets.
Reproduce: fabcheck run --lab=3 --lab-rails 2 --lab-fault corrupt --device rxe0 --set pairs=ring --seed 1563077846 --only command/rdma_client/lab3:rxe0:1+lab1:rxe0:1 -- rdma_client
</failure>
      <system-out>path: fabric
messages: 2
bytes: 32
bytes_verified: 0
retransmits: 0
link_errors: 0
connections: 1
</system-out>
    </testcase>
    <testcase classname="command.rdma_client" name="command/rdma_client/lab2:rxe0:1+lab3:rxe0:1" time="0.221">
      <failure type="data-corruption" message="lab2:rxe0:1 (server): message 1 on connection 1: at offset 9 expected 0xb6 and got 0xb2 (1 of 16 bytes wrong)">data-corruption: lab2:rxe0:1 (server): message 1 on connection 1: at offset 9 expected 0xb6 and got 0xb2 (1 of 16 bytes wrong)
Advice: Take the suspect out of service. The link's CRC did not catch this, so it is an adapter, its PCIe slot, host memory, or a switch that rewrites packets.
Reproduce: fabcheck run --lab=3 --lab-rails 2 --lab-fault corrupt --device rxe0 --set pairs=ring --seed 1563077846 --only command/rdma_client/lab2:rxe0:1+lab3:rxe0:1 -- rdma_client
</failure>
      <system-out>path: fabric
messages: 2
bytes: 32
bytes_verified: 0
retransmits: 0
link_errors: 0
connections: 1
</system-out>
    </testcase>
  </testsuite>
</testsuites>
