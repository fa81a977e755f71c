<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fabcheck" tests="2" failures="0" errors="0" time="1.179">
  <testsuite name="nightly" tests="2" failures="0" errors="0" skipped="0" time="0.506" timestamp="2026-12-29T01:09:56Z">
    <testcase classname="nightly.ucmatose" name="nightly/ucmatose[ack_timeout=19,count=5]/lab2:rxe0:1+lab3:rxe0:1" time="0.235">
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
    <testcase classname="nightly.ucmatose" name="nightly/ucmatose[ack_timeout=19,count=5]/lab3:rxe0:1+lab1:rxe0:1" time="0.270">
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
  </testsuite>
</testsuites>
