tests:
  - {test: ibv_rc_pingpong, ack_timeout: 10, count: 5, expect: {cause: rdma-blocked}}
