<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fabcheck" tests="10" failures="0" errors="0" time="1.775">
  <testsuite name="kinds" tests="10" failures="0" errors="0" skipped="0" time="2.041" timestamp="2026-12-29T01:09:57Z">
    <testcase classname="kinds.rdma_client" name="kinds/rdma_client[ack_timeout=19,dscp=26]/lab1:rxe0:1+lab2:rxe0:1" time="0.392">
      <system-out>path: fabric
messages: 2
bytes: 32
bytes_verified: 32
lost: 0
retransmits: 0
link_errors: 0
connections: 1
</system-out>
    </testcase>
    <testcase classname="kinds.self" name="kinds/self[ack_timeout=19]/lab1:rxe0:1+lab1:rxe0:1" time="0.305">
      <system-out>path: loopback
messages: 2
bytes: 32
bytes_verified: 32
lost: 0
retransmits: 0
link_errors: 0
connections: 1
</system-out>
    </testcase>
    <testcase classname="kinds.self" name="kinds/self[ack_timeout=19]/lab1:rxe1:1+lab1:rxe1:1" time="0.305">
      <system-out>path: loopback
messages: 2
bytes: 32
bytes_verified: 32
lost: 0
retransmits: 0
link_errors: 0
connections: 1
</system-out>
    </testcase>
    <testcase classname="kinds.self" name="kinds/self[ack_timeout=19]/lab2:rxe0:1+lab2:rxe0:1" time="0.332">
      <system-out>path: loopback
messages: 2
bytes: 32
bytes_verified: 32
lost: 0
retransmits: 0
link_errors: 0
connections: 1
</system-out>
    </testcase>
    <testcase classname="kinds.cmtime" name="kinds/cmtime[ack_timeout=19,connections=2]/lab1:rxe0:1+lab2:rxe0:1" time="0.113">
      <system-out>path: fabric
messages: 0
bytes: 0
bytes_verified: 0
lost: 0
retransmits: 0
link_errors: 0
connections: 2
step_create_id_ns: 205591
step_bind_ns: 101912
step_resolve_address_ns: 537857
step_resolve_route_ns: 725102
step_create_qp_ns: 794275
step_connect_ns: 6057007
step_disconnect_ns: 1888237
step_destroy_ns: 460642
</system-out>
    </testcase>
    <testcase classname="kinds.mckey" name="kinds/mckey[clients=2,count=2]/lab1:rxe0:1+lab2:rxe0:1" time="0.147">
      <system-out>path: fabric
messages: 4
bytes: 400
bytes_verified: 400
lost: 0
link_errors: 0
connections: 1
</system-out>
    </testcase>
    <testcase classname="kinds.ib_send_bw" name="kinds/ib_send_bw[ack_timeout=19,bidirectional=true,duration=100ms,size=100,tx_depth=4]/lab1:rxe0:1+lab2:rxe0:1" time="0.193">
      <system-out>path: fabric
messages: 260
bytes: 26000
bytes_verified: 26000
lost: 0
retransmits: 0
link_errors: 0
connections: 1
bandwidth_bps: 2058701
bandwidth_slower_bps: 777035
messages_per_s: 2573
</system-out>
    </testcase>
    <testcase classname="kinds.ib_read_lat" name="kinds/ib_read_lat[ack_timeout=19,count=5]/lab1:rxe0:1+lab2:rxe0:1" time="0.089">
      <system-out>path: fabric
messages: 5
bytes: 10
bytes_verified: 10
lost: 0
retransmits: 0
link_errors: 0
connections: 1
latency_min_ns: 945561
latency_mean_ns: 2046898
latency_p50_ns: 1716224
latency_p99_ns: 3289919
latency_p999_ns: 3289919
latency_max_ns: 3289919
</system-out>
    </testcase>
    <testcase classname="kinds.ib_read_lat" name="kinds/ib_read_lat[ack_timeout=19,count=5]/lab1:rxe0:1+lab2:rxe0:1#2" time="0.077">
      <system-out>path: fabric
messages: 5
bytes: 10
bytes_verified: 10
lost: 0
retransmits: 0
link_errors: 0
connections: 1
latency_min_ns: 565343
latency_mean_ns: 1362957
latency_p50_ns: 956416
latency_p99_ns: 3132173
latency_p999_ns: 3132173
latency_max_ns: 3132173
</system-out>
    </testcase>
    <testcase classname="kinds.rstream" name="kinds/rstream[api=socket,count=1,iterations=5]/lab1:rxe0:1+lab2:rxe0:1" time="0.085">
      <system-out>path: kernel
messages: 10
bytes: 10000
bytes_verified: 10000
lost: 0
retransmits: 0
link_errors: 0
connections: 1
bandwidth_bps: 28200551
latency_min_ns: 136233
latency_mean_ns: 283682
latency_p50_ns: 220672
latency_p99_ns: 618217
latency_p999_ns: 618217
latency_max_ns: 618217
</system-out>
    </testcase>
  </testsuite>
</testsuites>
