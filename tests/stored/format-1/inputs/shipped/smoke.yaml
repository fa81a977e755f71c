# Does RDMA work between these hosts at all? Short enough for every commit, even on soft-RoCE.
#
#   fabcheck run smoke --lab
#   fabcheck run smoke --hosts gpu[01-02] --key-file fabric.key
version: 1
name: smoke
tests:
  # One connection through rdma_cm, and one message each way.
  - test: rdma_client

  # Lists multiply: this is four cases.
  - test: ucmatose
    connections: [1, 8]
    size: [100, 8KiB]

  # A traffic class and an ACK timeout, both read back from the driver.
  - name: ucmatose-qos
    test: ucmatose
    dscp: 26
    ack_timeout: 17
    migrate: true

  # Verbs without rdma_cm, timed: by polling and by completion events.
  - test: ibv_rc_pingpong
    count: 100
    events: [false, true]

  # Datagrams, a shared receive queue, reads and writes, and rsockets.
  - test: ibv_ud_pingpong
    count: 100
  - test: ibv_srq_pingpong
    connections: 4
    count: 10
  - command: rping -C 10 -S 4096
  - command: udpong -C 100 -T echo
  - command: rstream -C 20
