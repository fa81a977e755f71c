<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fabcheck" tests="2" failures="0" errors="1" time="0.000">
  <testsuite name="long" tests="1" failures="0" errors="0" skipped="0" time="0.099" timestamp="2026-12-29T01:10:16Z">
    <testcase classname="long.rdma_client" name="long/rdma_client/lab1:rxe0:1+lab2:rxe0:1" time="0.099">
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
  </testsuite>
  <testsuite name="fabcheck" tests="1" failures="0" errors="1" skipped="0" time="0.000" timestamp="2026-12-29T01:10:16Z">
    <testcase classname="fabcheck.run" name="the run as a whole" time="0.000">
      <error type="incomplete" message="the journal stops before the run's end">The run proves too little: the journal stops before the run's end
</error>
    </testcase>
  </testsuite>
</testsuites>
