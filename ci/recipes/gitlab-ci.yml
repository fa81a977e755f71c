# .gitlab-ci.yml. Keep the job that you need, and set its CI/CD variable.
.fabcheck:
  before_script:
    - rm -rf fabcheck-results
  after_script:
    # In case the run was killed.
    - fabcheck report fabcheck-results >/dev/null || true
  artifacts:
    when: always
    paths: [fabcheck-results]
    reports:
      junit: fabcheck-results/junit.xml

# A hosted runner has no RDMA, so this boots soft-RoCE guests. The image is the target "lab" of
# ci/Containerfile.
lab:
  extends: .fabcheck
  image: $FABCHECK_LAB_IMAGE
  timeout: 15m
  script:
    - fabcheck run smoke --lab

# Your own runner, which reaches the hosts by ssh. fabcheck is installed on all of them.
fabric:
  extends: .fabcheck
  tags: [rdma]
  resource_group: fabric
  script:
    - fabcheck run smoke --ssh "$FABCHECK_HOSTS" --wait 10m
