defaults: {pairs: cover}
tests:
  - {test: rdma_client, name: cover}
  - {test: rdma_client, name: ring, pairs: ring}
  - {test: rdma_client, name: all, pairs: all}
  - {test: rdma_client, name: bisection, pairs: bisection}
  - {test: rdma_client, name: incast, pairs: incast}
  - {test: rdma_client, name: loopback, pairs: loopback}
  - {test: rdma_client, name: cross, rails: cross}
  - {test: rdma_client, name: all-rails, rails: all, repeat: 2}
  - {test: rdma_client, name: list, pairs: [{server: c, client: "a:mlx5_1"}, {server: b, client: e}]}
