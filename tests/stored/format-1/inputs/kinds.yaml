defaults: {ack_timeout: 19}
tests:
  - {test: rdma_client, dscp: 26}
  - {test: rdma_client, name: self, pairs: loopback}
  - {test: cmtime, connections: 2}
  - {test: mckey, clients: 2, count: 2}
  - {test: ib_send_bw, bidirectional: true, size: 100, duration: 100ms, tx_depth: 4}
  - {test: ib_read_lat, count: 5, repeat: 2}
  - {test: rstream, api: socket, count: 1, iterations: 5}
