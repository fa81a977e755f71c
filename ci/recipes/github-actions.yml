# .github/workflows/fabcheck.yml. Keep the job that you need, and set its repository variable.
name: fabcheck
on: [push, workflow_dispatch]

jobs:
  # A hosted runner has no RDMA, so this boots soft-RoCE guests. The image is the target "lab" of
  # ci/Containerfile.
  lab:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    container:
      image: ${{ vars.FABCHECK_LAB_IMAGE }}
      options: --user 1001
    steps:
      - uses: actions/checkout@v4
      - run: |
          rm -rf fabcheck-results
          fabcheck run smoke --lab
      - if: always()
        run: |
          fabcheck report fabcheck-results >/dev/null || true  # in case the run was killed
          cat fabcheck-results/summary.md >>"$GITHUB_STEP_SUMMARY" || true
      - if: always()
        uses: actions/upload-artifact@v4
        with: {name: fabcheck-lab, path: fabcheck-results}

  # Your own runner, which reaches the hosts by ssh. fabcheck is installed on all of them.
  fabric:
    runs-on: self-hosted
    timeout-minutes: 60
    env:
      HOSTS: ${{ vars.FABCHECK_HOSTS }}  # gpu[01-04]
    steps:
      - uses: actions/checkout@v4
      - run: |
          rm -rf fabcheck-results
          fabcheck run smoke --ssh "$HOSTS" --wait 10m
      - if: always()
        run: |
          fabcheck report fabcheck-results >/dev/null || true
          cat fabcheck-results/summary.md >>"$GITHUB_STEP_SUMMARY" || true
      - if: always()
        uses: actions/upload-artifact@v4
        with: {name: fabcheck-fabric, path: fabcheck-results}
