<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fabcheck" tests="1" failures="0" errors="0" time="0.555">
  <testsuite name="as" tests="1" failures="0" errors="0" skipped="0" time="0.168" timestamp="2026-12-29T01:10:12Z">
    <testcase classname="as.rping" name="as/rping[count=3]/198.18.0.1+lab1:rxe0:1" time="0.168">
      <system-out>Warning: the other side is on this host, so traffic may not have crossed the fabric
path: loopback
messages: 6
bytes: 384
bytes_verified: 192
lost: 0
retransmits: 0
link_errors: 0
connections: 1
</system-out>
    </testcase>
  </testsuite>
</testsuites>
