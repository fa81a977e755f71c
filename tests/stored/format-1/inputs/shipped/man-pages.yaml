# Every example program of rdma-core, in every mode and on every transport. The counts are small, so
# that it ends within a few minutes on soft-RoCE too. What a device cannot do is a skip that says so.
#
#   fabcheck run man-pages --lab
version: 1
name: man-pages
tests:
  # An entry is a test with its keys, or a command line as the man page has it.
  - command: rdma_client
  - test: rdma_xclient
    transport: [rc, xrc]

  - command: ucmatose -c 16 -t 104 -a 14 -m
  - test: ucmatose
    address_format: [name, ip, ipv6, gid]
    port_space: [tcp, ib]

  - command: udaddy -c 4 -t 104
  - command: mckey -m 239.192.0.1
  - test: mckey
    clients: 2
    connections: 2
    send_only: [false, true]
  - command: rping -C 10 -S 4096 -V
  - command: cmtime -c 20

  # Verbs without rdma_cm, by polling and by completion events.
  - &pingpong
    test: ibv_rc_pingpong
    count: 50
    events: [false, true]
  - {<<: *pingpong, test: ibv_uc_pingpong}
  - {<<: *pingpong, test: ibv_ud_pingpong}
  - {<<: *pingpong, test: ibv_srq_pingpong, count: 5}
  - {<<: *pingpong, test: ibv_xsrq_pingpong, count: 5, clients: 2}

  # Sockets: librdmacm's, and the kernel's between the same addresses.
  - test: udpong
    api: [rsocket, socket]
    mode: &modes [blocking, nonblocking, async]
    echo: [false, true]
    count: 50
  - test: rstream
    api: [rsocket, socket]
    mode: *modes
    count: 20
    iterations: 2
  - test: riostream
    mode: *modes
    count: 20
    iterations: 2
