name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          # The oldest Node that Belay supports, so the install tests go through the launcher's download.
          node-version: 20
          cache: npm
      # The npm 10 that comes with Node 20 cannot install Vite 8.
      - run: npm install --global npm@11
      # For code-server, actionlint and uv.
      - uses: mamba-org/setup-micromamba@v2
        if: runner.os == 'Linux'
      # The tests run other agents in a network namespace, which Ubuntu forbids by default.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
        if: runner.os == 'Linux'
      - run: .ci/run
        if: runner.os == 'Linux'
      # Elsewhere, tests that need a program which the machine lacks are skipped.
      - run: npm ci && npm test && npm run test:slow
        if: runner.os != 'Linux'
        shell: bash
