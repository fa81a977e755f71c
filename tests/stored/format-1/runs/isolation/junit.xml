<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fabcheck" tests="1" failures="0" errors="0" time="1.532">
  <testsuite name="isolation" tests="1" failures="0" errors="0" skipped="0" time="1.398" timestamp="2026-12-29T01:09:59Z">
    <testcase classname="isolation.ibv_rc_pingpong" name="isolation/ibv_rc_pingpong[ack_timeout=10,count=5]/lab1:rxe0:1+lab2:rxe0:1" time="1.398">
      <system-out>Failed as expected: plain UDP crosses between lab1:rxe0:1 and lab2:rxe0:1, either way, and RDMA does not. The case: lab2:rxe0:1 (client): a send failed with 'transport retry counter exceeded' (status 12, vendor error 0) after 6 retries, with an ACK timeout of 4.19 ms (4.096 us x 2^10) while waiting for the acknowledgement of message 1 of 5 on connection 1; the server was waiting for message 1 of 5 on connection 1
path: fabric
messages: 0
bytes: 0
bytes_verified: 0
retransmits: 6
link_errors: 0
connections: 1
</system-out>
    </testcase>
  </testsuite>
</testsuites>
