<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fabcheck" tests="3" failures="0" errors="2" time="2.573">
  <testsuite name="long" tests="2" failures="0" errors="1" skipped="0" time="2.332" timestamp="2026-12-29T01:10:13Z">
    <testcase classname="long.rdma_client" name="long/rdma_client/lab1:rxe0:1+lab2:rxe0:1" time="0.106">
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
    <testcase classname="long.ibv_rc_pingpong" name="long/ibv_rc_pingpong[ack_timeout=19,count=1000000]/lab1:rxe0:1+lab2:rxe0:1" time="2.226">
      <error type="interrupted" message="the run was interrupted">interrupted: the run was interrupted
Advice: Run it again.
Reproduce: fabcheck run long.yaml --lab=2 --lab-rails 2 --device rxe0 --seed 2336886881 --only 'long/ibv_rc_pingpong[ack_timeout=19,count=1000000]/lab1:rxe0:1+lab2:rxe0:1'
</error>
      <system-out>path: fabric
messages: 746
bytes: 3055616
bytes_verified: 3055616
retransmits: 0
link_errors: 0
connections: 1
</system-out>
    </testcase>
  </testsuite>
  <testsuite name="fabcheck" tests="1" failures="0" errors="1" skipped="0" time="0.000" timestamp="2026-12-29T01:10:13Z">
    <testcase classname="fabcheck.run" name="the run as a whole" time="0.000">
      <error type="incomplete" message="the run was interrupted">The run proves too little: the run was interrupted
</error>
    </testcase>
  </testsuite>
</testsuites>
