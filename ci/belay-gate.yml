# Copy to .github/workflows/. A person accepts a pull request's flags by giving it the label `flags-accepted`.
name: Belay gate

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      # Replace this with whatever your checks need.
      - run: npm ci
      # Name the repository that holds Belay, and pin it to a commit.
      - uses: OWNER/belay@COMMIT
        with:
          # Only the run that the label starts accepts, so a later push is looked at again.
          accept-flags: ${{ github.event.label.name == 'flags-accepted' }}
