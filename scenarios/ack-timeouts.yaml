# Which ACK timeouts does this fabric tolerate? A sender waits 4.096 us x 2^n before it retries:
#
#   n      14      16      18      20
#   wait   67 ms   268 ms  1.1 s   4.3 s
#
# Each value is read back from the driver, if the driver reports it. Add lower ones (12 is 17 ms,
# 8 is 1 ms) to find where adapters begin to retransmit; soft-RoCE is too slow for those.
#
#   fabcheck run ack-timeouts --hosts gpu[01-16] --key-file fabric.key
version: 1
name: ack-timeouts
defaults:
  ack_timeout: [14, 16, 18, 20]
  # Longer than all retries take at the largest ack_timeout, so that the adapter gives up first.
  timeout: 40s
tests:
  # Set through rdma_cm, on many busy connections.
  - test: ucmatose
    connections: 8
    size: 4KiB
  # Set on the queue pair, one message at a time.
  - test: ibv_rc_pingpong
    count: 50
  # Reads and writes.
  - test: rping
    count: 10
