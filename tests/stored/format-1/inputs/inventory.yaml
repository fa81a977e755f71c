x-rails: &rails {r0: mlx5_0, r1: "mlx5_1:2"}
hosts:
  - name: gpu[01-03]
    ssh: root@gpu[01-03]-mgmt
    rails: *rails
  - name: storage1
    agent: 192.0.2.7:7471
    rails: {<<: *rails, r0: ens3f1}
  - {name: login, rails: {r1: mlx5_1}}
