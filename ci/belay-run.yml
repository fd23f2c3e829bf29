# Builds the plan on a branch with `belay run`: a job for each slice, and a run of this workflow for each wave.
# Copy it to .github/workflows/, and see docs/run.md for the variable and the secret that it needs.
name: Belay run

on:
  workflow_dispatch:
    inputs:
      model:
        description: The model, as provider/id
        required: true
        type: string

permissions:
  contents: read

concurrency:
  group: belay-run-${{ github.ref }}

defaults:
  run:
    shell: bash

env:
  BELAY_PACKAGE: ${{ vars.BELAY_PACKAGE }}
  GIT_AUTHOR_NAME: github-actions[bot]
  GIT_AUTHOR_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
  GIT_COMMITTER_NAME: github-actions[bot]
  GIT_COMMITTER_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com

jobs:
  waves:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    outputs:
      matrix: ${{ steps.waves.outputs.matrix }}
      count: ${{ steps.waves.outputs.count }}
    steps:
      - uses: actions/checkout@v4
        with:
          # Progress is read from the trailers of earlier commits.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm install --global "${BELAY_PACKAGE:?Set the repository variable BELAY_PACKAGE}"
      - id: waves
        run: |
          belay waves --json | tee "$RUNNER_TEMP/waves.json"
          jq -r '"matrix=\(.matrix | tojson)", "count=\(.matrix.include | length)"' "$RUNNER_TEMP/waves.json" >> "$GITHUB_OUTPUT"

  # The agent runs here, so this job's token cannot write. The branch leaves as a bundle.
  build:
    name: ${{ matrix.slice }} ${{ matrix.title }}
    needs: waves
    if: needs.waves.outputs.count != '0'
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.waves.outputs.matrix) }}
    env:
      SLICE: ${{ matrix.slice }}
      BRANCH: ${{ matrix.branch }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm install --global "$BELAY_PACKAGE"
      - id: build
        env:
          MODEL: ${{ inputs.model }}
          # Name your provider's key here.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          belay run --auto --model "$MODEL" --slice "$SLICE" | tee "$RUNNER_TEMP/report.txt"
          git bundle create "$RUNNER_TEMP/$SLICE.bundle" "HEAD..$BRANCH"
      - name: Report, and keep the edits of a slice that did not finish
        if: ${{ !cancelled() && steps.build.outcome != 'skipped' }}
        run: |
          sed 's/^/    /' "$RUNNER_TEMP/report.txt" >> "$GITHUB_STEP_SUMMARY"
          git worktree list --porcelain | sed -n 's/^worktree //p' | tail -n +2 | while IFS= read -r lane; do
            git -C "$lane" add --all
            # The branch's own ignore rules decide what stays out, whatever the agent has done to them.
            git -C "$lane" diff --cached --name-only --no-renames --diff-filter=A -z "$GITHUB_SHA" |
              { git check-ignore --stdin -z || [ $? = 1 ]; } |
              git -C "$lane" update-index --force-remove -z --stdin
            git -C "$lane" diff --cached --binary "$GITHUB_SHA" -- . ':!.belay' ':(exclude,glob)**/.env' > "$RUNNER_TEMP/$SLICE.patch"
          done
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: slice-${{ matrix.slice }}
          path: |
            ${{ runner.temp }}/*.bundle
            ${{ runner.temp }}/*.patch

  # A slice that parked does not hold back the others.
  integrate:
    needs: build
    if: ${{ !cancelled() && needs.build.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    outputs:
      landed: ${{ steps.integrate.outputs.landed }}
      complete: ${{ steps.integrate.outputs.complete }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm install --global "$BELAY_PACKAGE"
      - uses: actions/download-artifact@v4
        with:
          pattern: slice-*
          merge-multiple: true
          path: ${{ runner.temp }}/slices
      - id: integrate
        run: |
          shopt -s nullglob
          for bundle in "$RUNNER_TEMP"/slices/*.bundle; do
            git fetch "$bundle" 'refs/heads/belay/*:refs/heads/belay/*'
          done
          status=0
          belay integrate --auto --json > "$RUNNER_TEMP/report.json" || status=$?
          sed 's/^/    /' "$RUNNER_TEMP/report.json" | tee -a "$GITHUB_STEP_SUMMARY"
          if [ "$(git rev-parse HEAD)" != "$GITHUB_SHA" ]; then
            git bundle create "$RUNNER_TEMP/landed.bundle" "$GITHUB_SHA..HEAD"
            jq -r '"landed=true", "complete=\(.complete)"' "$RUNNER_TEMP/report.json" >> "$GITHUB_OUTPUT"
          fi
          exit "$status"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.integrate.outputs.landed == 'true' }}
        with:
          name: landed
          path: ${{ runner.temp }}/landed.bundle

  # The only job that can write runs none of the project's code.
  push:
    needs: [build, integrate]
    if: ${{ !cancelled() && needs.integrate.outputs.landed == 'true' }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
      actions: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v4
        with:
          name: landed
          path: ${{ runner.temp }}
      - name: Push what landed
        run: |
          git fetch "$RUNNER_TEMP/landed.bundle" HEAD
          git push origin "FETCH_HEAD:$GITHUB_REF"
      # After a failure a person decides, since each new run would pay for that slice again.
      - name: Start the next wave
        if: needs.integrate.outputs.complete == 'false' && needs.build.result == 'success' && needs.integrate.result == 'success'
        env:
          GH_TOKEN: ${{ github.token }}
          MODEL: ${{ inputs.model }}
        run: gh workflow run "$GITHUB_WORKFLOW" --ref "$GITHUB_REF_NAME" --raw-field "model=$MODEL"
