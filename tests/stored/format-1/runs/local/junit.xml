<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fabcheck" tests="1" failures="0" errors="0" time="0.364">
  <testsuite name="command" tests="1" failures="0" errors="0" skipped="0" time="0.163" timestamp="2026-12-29T01:10:11Z">
    <testcase classname="command.ucmatose" name="command/ucmatose[connections=2]/lab1:rxe0:1+lab1:rxe0:1" time="0.163">
      <system-out>path: loopback
messages: 40
bytes: 4000
bytes_verified: 4000
lost: 0
retransmits: 0
link_errors: 0
connections: 2
</system-out>
    </testcase>
  </testsuite>
</testsuites>
