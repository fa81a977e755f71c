# Does each traffic class cross the fabric, and arrive as it was sent? Tests in the default class
# miss a class that a switch drops or remarks. Put your own classes in the lists.
#
#   fabcheck run qos --hosts gpu[01-16] --key-file fabric.key
version: 1
name: qos
tests:
  # Best effort, and the classes that are usual for RoCE (24, 26) and for its congestion notices (48).
  # Each by rdma_cm and by verbs, in a message of one packet and of many.
  - test: ucmatose
    dscp: &classes [0, 24, 26, 48]
    size: [100, 16KiB]
  - test: ibv_rc_pingpong
    dscp: *classes
    count: 50
  # Datagrams are not retransmitted, so a class that is not lossless shows its losses.
  - test: udaddy
    dscp: *classes
    count: 100

  # As a whole TOS byte: DSCP 26 with each of the two ECN codes that a sender may set.
  - name: ucmatose-ecn
    test: ucmatose
    tos: [105, 106]
