version: 1
name: nightly
x-base: &base {dscp: 26, ack_timeout: 0x0e}
defaults: {timeout: 1m30s, verify: sample}
tests:
  - rdma_client
  - test: ucmatose
    <<: *base
    connections: [1, 16]
    size: [100, 64 KiB]
    repeat: 2
  - command: udpong -S 1000 -C 500 -T e -T a
    expect: {max_loss: 0.5%, max_latency_p99: 2.5us}
  - {name: group, test: mckey, group: "ff12::1", clients: 2, required: yes}
  - test: ibv_rc_pingpong
    pkey: 0x8012
    mtu: 1024
    expect: {min_bandwidth: 180Gb/s, min_mtu: 4096, max_retransmits: 0}
  - {test: rping, expect: {cause: unreachable}}
  - {Test: ucmatose, ACK-TIMEOUT: 14, port_space: TCP, migrate: on, tos: 0x68, count: 1_000}
  - {test: ibv_rc_pingpong, size: [65536, 1k, 2KiB, 3 KB, 1M], events: [yes, off]}
  - {test: ib_write_bw, duration: [500ms, 1m30s, 1h], expect: {min-bandwidth: 100 Gbps}}
  - {test: ib_read_bw, expect: {min_bandwidth: 12GB/s}}
.yours: [1, 2]
