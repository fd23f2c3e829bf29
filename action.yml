name: Belay gate
description: Judge a pull request afresh, by the base branch's checks and the branch's own plans
inputs:
  base:
    description: The branch to merge into
    default: ${{ github.base_ref || github.event.repository.default_branch }}
  accept-flags:
    description: Set to true once a person has looked at the flags
    default: "false"
  require-tests:
    description: Set to true to fail when a criterion is uncovered
    default: "false"
  working-directory:
    description: The project's root
    default: .
runs:
  using: composite
  steps:
    - name: Install Belay
      shell: bash
      run: |
        cd "$RUNNER_TEMP"
        npm install --prefix belay-gate --no-audit --no-fund --ignore-scripts "./$(npm pack --silent "$GITHUB_ACTION_PATH")"
    - name: Judge the branch
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
        ACCEPT_FLAGS: ${{ inputs.accept-flags }}
        REQUIRE_TESTS: ${{ inputs.require-tests }}
      run: |
        options=(--base "$BASE")
        if [ "$ACCEPT_FLAGS" = true ]; then options+=(--accept-flags); fi
        if [ "$REQUIRE_TESTS" = true ]; then options+=(--require-tests); fi
        "$RUNNER_TEMP/belay-gate/node_modules/.bin/belay" ci "${options[@]}"
