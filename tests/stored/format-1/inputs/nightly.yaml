defaults: {ack_timeout: 19}
tests:
  - {test: ucmatose, pairs: all, count: 5}
  - test: ib_write_bw
    pairs: ring
    size: 1k
    count: 20
    tx_depth: 4
    expect: {min_vs_peers: 1%, min_vs_baseline: 1%}
  - {test: rdma_xclient, transport: xrc, pairs: [{server: lab1, client: lab2}]}
