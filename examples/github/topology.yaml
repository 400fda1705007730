# As .github/workflows/topology.yaml, for a runner on which hopscope is installed.
name: topology
on: [push, workflow_dispatch]
jobs:
  topology:
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
      - run: sudo hopscope collect -o node.json
      - run: hopscope check node.json --policy policy.json --format markdown --fail-on never >> "$GITHUB_STEP_SUMMARY"
      - run: hopscope check node.json --policy policy.json --format github
