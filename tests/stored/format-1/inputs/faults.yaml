defaults: {timeout: 1s, count: 5}
tests:
  - {test: ucmatose, name: large, size: 1000}
  - {test: ucmatose, name: marked, dscp: 26}
  - {test: ibv_ud_pingpong, name: slow, size: 8, expect: {max_latency_p50: 1ns}}
