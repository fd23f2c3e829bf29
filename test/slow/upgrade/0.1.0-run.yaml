# Stored by Belay 0.1.0, and written here by record.ts.
files:
  home/.pi/agent/belay-lanes/RUN_FOLDER/S2/.belay/.gitattributes: |
    LOG.md merge=union
    DECISIONS.md merge=union
    INBOX.md merge=union
    HISTORY.md merge=union
    IMPORTED.md merge=union
  home/.pi/agent/belay-lanes/RUN_FOLDER/S2/.belay/DECISIONS.md: |
    # Decisions

    ### [LOG-001] - [DECISION] - Count in minutes - Task: S1

    **Timestamp:** 2026-12-31 04:56 UTC <!-- 56c685 -->

    Seconds are too fine.
    Nobody asked for hours.

    <!-- end 56c685 -->
  home/.pi/agent/belay-lanes/RUN_FOLDER/S2/.belay/VERSION: |
    1
  home/.pi/agent/belay-lanes/RUN_FOLDER/S2/.belay/settings.json: |
    {"checks":[{"name":"test","run":"! grep -s bad *.txt"}]}
  home/.pi/agent/belay-lanes/RUN_FOLDER/S2/.belay/work/2026-12-31-tea-timer-e3ce4b/LOG.md: |
    # Log

    ### [LOG-001] - [DECISION] - Count in minutes - Task: S1

    **Timestamp:** 2026-12-31 04:56 UTC <!-- 56c685 -->

    Seconds are too fine.
    Nobody asked for hours.

    <!-- end 56c685 -->

    ### [LOG-002] - [EXEC] - Finished S1: Part 1 - Task: S1

    **Timestamp:** 2026-12-31 04:56 UTC <!-- 7867a3 -->

    Add S1

    - Criteria: C1
    - Files: `S1.txt`
    - Proof: exact; test passed

    <!-- end 7867a3 -->
  home/.pi/agent/belay-lanes/RUN_FOLDER/S2/.belay/work/2026-12-31-tea-timer-e3ce4b/PLAN.md: |
    # Tea timer

    ## Goal

    Time the tea.

    ## Criteria

    - C1: It rings

    ## Slices

    - [x] S1: Part 1
      - Files: `S1.txt`
      - Criteria: C1
    - [ ] S2: Part 2
      - Files: `S2.txt`
      - Criteria: C1
      - Depends on: S1
    - [ ] S3: Part 3
      - Files: `S3.txt`
      - Criteria: C1
      - Depends on: S2
  home/.pi/agent/belay-lanes/RUN_FOLDER/S2/.git: |
    gitdir: ROOT_FOLDER/project/.git/worktrees/S2
  home/.pi/agent/belay-lanes/RUN_FOLDER/S2/S1.txt: |
    S1
  home/.pi/agent/belay-lanes/RUN_FOLDER/S2/S2.txt: |
    bad
  home/.pi/agent/belay-lanes/RUN_FOLDER/S2/diary.md: |
    Monday
  project/.belay/.gitattributes: |
    LOG.md merge=union
    DECISIONS.md merge=union
    INBOX.md merge=union
    HISTORY.md merge=union
    IMPORTED.md merge=union
  project/.belay/DECISIONS.md: |
    # Decisions

    ### [LOG-001] - [DECISION] - Count in minutes - Task: S1

    **Timestamp:** 2026-12-31 04:56 UTC <!-- 56c685 -->

    Seconds are too fine.
    Nobody asked for hours.

    <!-- end 56c685 -->
  project/.belay/VERSION: |
    1
  project/.belay/settings.json: |
    {"checks":[{"name":"test","run":"! grep -s bad *.txt"}]}
  project/.belay/work/2026-12-31-tea-timer-e3ce4b/LOG.md: |
    # Log

    ### [LOG-001] - [DECISION] - Count in minutes - Task: S1

    **Timestamp:** 2026-12-31 04:56 UTC <!-- 56c685 -->

    Seconds are too fine.
    Nobody asked for hours.

    <!-- end 56c685 -->

    ### [LOG-002] - [EXEC] - Finished S1: Part 1 - Task: S1

    **Timestamp:** 2026-12-31 04:56 UTC <!-- 7867a3 -->

    Add S1

    - Criteria: C1
    - Files: `S1.txt`
    - Proof: exact; test passed

    <!-- end 7867a3 -->
  project/.belay/work/2026-12-31-tea-timer-e3ce4b/PLAN.md: |
    # Tea timer

    ## Goal

    Time the tea.

    ## Criteria

    - C1: It rings

    ## Slices

    - [x] S1: Part 1
      - Files: `S1.txt`
      - Criteria: C1
    - [ ] S2: Part 2
      - Files: `S2.txt`
      - Criteria: C1
      - Depends on: S1
    - [ ] S3: Part 3
      - Files: `S3.txt`
      - Criteria: C1
      - Depends on: S2
  project/.git/HEAD: |
    ref: refs/heads/main
  project/.git/ORIG_HEAD: |
    7d95ce44ec48a1d46fbef89e993e00204b2d2501
  project/.git/belay/journals/open/2026-12-31-tea-timer-e3ce4b.jsonl: |
    {"v":1,"at":"2026-12-31T04:56:04.318Z","type":"opened","prefix":"","worktree":"","branch":"main","head":"7d95ce44ec48a1d46fbef89e993e00204b2d2501","baseline":"1ad526bc9294f6e0eb20396955d364e56c57f2be","dirt":["diary.md"],"detected":[],"spent":{"files":0,"lines":0}}
    {"v":1,"at":"2026-12-31T04:56:04.646Z","type":"plan-accepted","plan":{"title":"Tea timer","goal":"Time the tea.","users":"","constraints":[],"assumptions":[],"rejected":[],"criteria":[{"id":"C1","text":"It rings"}],"slices":[{"id":"S1","title":"Part 1","files":["S1.txt"],"criteria":["C1"],"checks":[],"dependsOn":[],"skills":[]},{"id":"S2","title":"Part 2","files":["S2.txt"],"criteria":["C1"],"checks":[],"dependsOn":["S1"],"skills":[]},{"id":"S3","title":"Part 3","files":["S3.txt"],"criteria":["C1"],"checks":[],"dependsOn":["S2"],"skills":[]}]},"markdown":"# Tea timer\n\n## Goal\n\nTime the tea.\n\n## Criteria\n\n- C1: It rings\n\n## Slices\n\n- [ ] S1: Part 1\n  - Files: `S1.txt`\n  - Criteria: C1\n- [ ] S2: Part 2\n  - Files: `S2.txt`\n  - Criteria: C1\n  - Depends on: S1\n- [ ] S3: Part 3\n  - Files: `S3.txt`\n  - Criteria: C1\n  - Depends on: S2\n","by":"policy"}
    {"v":1,"at":"2026-12-31T04:56:05.555Z","type":"held","slices":[]}
    {"v":1,"at":"2026-12-31T04:56:07.806Z","type":"moved","head":"ba7baeeab36af90544228215d4f1fd8ab8962999","branch":"main","worktree":"","baseline":"80ae569eaf723eb6825d663fcbef72c82f3a4619","dirt":["diary.md"]}
    {"v":1,"at":"2026-12-31T04:56:07.806Z","type":"recovered","slice":"S1","commit":"ba7baeeab36af90544228215d4f1fd8ab8962999"}
    {"v":1,"at":"2026-12-31T04:56:09.862Z","type":"held","slices":[{"slice":"S2","waits":false,"account":"3 attempts failed.\nIts edits are in ROOT_FOLDER/home/.pi/agent/belay-lanes/RUN_FOLDER/S2\nRun `belay run --resume S2`, with --message to give advice. Or finish it in that folder with `belay finish`, then run `belay run`.","attempts":["\"Add S2\"; changed S2.txt; test failed (ROOT_FOLDER/project/.git/worktrees/S2/belay-lane/logs/20261231045609-test-5387.log)","\"Done.\"; changed S2.txt; test failed (ROOT_FOLDER/project/.git/worktrees/S2/belay-lane/logs/20261231045609-test-5945.log)","\"Done.\"; changed S2.txt; test failed (ROOT_FOLDER/project/.git/worktrees/S2/belay-lane/logs/20261231045609-test-8730.log)"]}]}
  project/.git/belay/memory/LOG-12ae32cb1ec02d01eda3.json: '{"v":1,"value":1}'
  project/.git/belay/runs/2026-12-31-tea-timer-e3ce4b/ledger/S1.jsonl: |
    {"v":1,"at":"2026-12-31T04:56:06.781Z","type":"worked","ms":948}
    {"v":1,"at":"2026-12-31T04:56:06.929Z","type":"used","model":"scripted/scripted","input":3360,"output":25,"cacheRead":0,"cacheWrite":0,"dollars":0}
    {"v":1,"at":"2026-12-31T04:56:07.029Z","type":"worked","ms":249}
    {"v":1,"at":"2026-12-31T04:56:07.040Z","type":"used","model":"scripted/scripted","input":3425,"output":28,"cacheRead":0,"cacheWrite":0,"dollars":0}
    {"v":1,"at":"2026-12-31T04:56:07.502Z","type":"worked","ms":473}
    {"v":1,"at":"2026-12-31T04:56:07.701Z","type":"delivering","source":"ba7baeeab36af90544228215d4f1fd8ab8962999","commit":"ba7baeeab36af90544228215d4f1fd8ab8962999"}
  project/.git/belay/runs/2026-12-31-tea-timer-e3ce4b/ledger/S2.jsonl: |
    {"v":1,"at":"2026-12-31T04:56:08.733Z","type":"worked","ms":711}
    {"v":1,"at":"2026-12-31T04:56:08.821Z","type":"used","model":"scripted/scripted","input":3441,"output":25,"cacheRead":0,"cacheWrite":0,"dollars":0}
    {"v":1,"at":"2026-12-31T04:56:08.933Z","type":"worked","ms":200}
    {"v":1,"at":"2026-12-31T04:56:08.943Z","type":"used","model":"scripted/scripted","input":3507,"output":28,"cacheRead":0,"cacheWrite":0,"dollars":0}
    {"v":1,"at":"2026-12-31T04:56:09.358Z","type":"worked","ms":426}
    {"v":1,"at":"2026-12-31T04:56:09.371Z","type":"used","model":"scripted/scripted","input":3645,"output":7,"cacheRead":0,"cacheWrite":0,"dollars":0}
    {"v":1,"at":"2026-12-31T04:56:09.531Z","type":"worked","ms":174}
    {"v":1,"at":"2026-12-31T04:56:09.541Z","type":"used","model":"scripted/scripted","input":3776,"output":7,"cacheRead":0,"cacheWrite":0,"dollars":0}
    {"v":1,"at":"2026-12-31T04:56:09.780Z","type":"worked","ms":250}
  project/.git/belay/spending/2026-12-31-tea-timer-e3ce4b.jsonl: |
    {"v":1,"at":"2026-12-31T04:56:04.749Z","type":"spent","model":"scripted/scripted","role":"main","slice":null,"entry":"2026-12-31T04:56:04.083Z 4706e05e","input":3038,"output":101,"cacheRead":0,"cacheWrite":0,"dollars":0}
    {"v":1,"at":"2026-12-31T04:56:04.852Z","type":"spent","model":"scripted/scripted","role":"main","slice":"S1","entry":"2026-12-31T04:56:04.789Z e3bd89e3","input":3272,"output":43,"cacheRead":0,"cacheWrite":0,"dollars":0}
    {"v":1,"at":"2026-12-31T04:56:04.865Z","type":"spent","model":"scripted/scripted","role":"main","slice":"S1","entry":"2026-12-31T04:56:04.864Z 600d3b54","input":3393,"output":6,"cacheRead":0,"cacheWrite":0,"dollars":0}
  project/.git/belay/trust/12ae32cb1ec02d01eda3.jsonl: |
    {"v":1,"at":"2026-12-31T04:56:04.348Z","type":"checks-confirmed","checks":[{"name":"test","run":"! grep -s bad *.txt"}],"by":"policy"}
  project/.git/config: |
    [core]
    	repositoryformatversion = 0
    	filemode = true
    	bare = false
    	logallrefupdates = true
  project/.git/logs/HEAD: |
    0000000000000000000000000000000000000000 7d95ce44ec48a1d46fbef89e993e00204b2d2501 Test User <test@example.com> 1798692963 +0000	commit (initial): Start
    7d95ce44ec48a1d46fbef89e993e00204b2d2501 ba7baeeab36af90544228215d4f1fd8ab8962999 Test User <test@example.com> 1798692967 +0000	merge ba7baeeab36af90544228215d4f1fd8ab8962999: Fast-forward
  project/.git/logs/refs/heads/main: |
    0000000000000000000000000000000000000000 7d95ce44ec48a1d46fbef89e993e00204b2d2501 Test User <test@example.com> 1798692963 +0000	commit (initial): Start
    7d95ce44ec48a1d46fbef89e993e00204b2d2501 ba7baeeab36af90544228215d4f1fd8ab8962999 Test User <test@example.com> 1798692967 +0000	merge ba7baeeab36af90544228215d4f1fd8ab8962999: Fast-forward
  project/.git/refs/heads/main: |
    ba7baeeab36af90544228215d4f1fd8ab8962999
  project/.git/worktrees/S2/HEAD: |
    ba7baeeab36af90544228215d4f1fd8ab8962999
  project/.git/worktrees/S2/belay-lane/journals/open/2026-12-31-tea-timer-e3ce4b.jsonl: |
    {"v":1,"at":"2026-12-31T04:56:08.010Z","type":"opened","prefix":"","worktree":"worktrees/S2","branch":null,"head":"ba7baeeab36af90544228215d4f1fd8ab8962999","baseline":"eaf2166f6d20bbab242a3c202ff483787fa88c94","dirt":[],"detected":[],"spent":{"files":0,"lines":0}}
    {"v":1,"at":"2026-12-31T04:56:08.010Z","type":"plan-accepted","plan":{"title":"Tea timer","goal":"Time the tea.","users":"","constraints":[],"assumptions":[],"rejected":[],"criteria":[{"id":"C1","text":"It rings"}],"slices":[{"id":"S1","title":"Part 1","files":["S1.txt"],"criteria":["C1"],"checks":[],"dependsOn":[],"skills":[]},{"id":"S2","title":"Part 2","files":["S2.txt"],"criteria":["C1"],"checks":[],"dependsOn":["S1"],"skills":[]},{"id":"S3","title":"Part 3","files":["S3.txt"],"criteria":["C1"],"checks":[],"dependsOn":["S2"],"skills":[]}]},"markdown":"# Tea timer\n\n## Goal\n\nTime the tea.\n\n## Criteria\n\n- C1: It rings\n\n## Slices\n\n- [ ] S1: Part 1\n  - Files: `S1.txt`\n  - Criteria: C1\n- [ ] S2: Part 2\n  - Files: `S2.txt`\n  - Criteria: C1\n  - Depends on: S1\n- [ ] S3: Part 3\n  - Files: `S3.txt`\n  - Criteria: C1\n  - Depends on: S2\n","by":"policy"}
    {"v":1,"at":"2026-12-31T04:56:08.010Z","type":"assigned","slice":"S2","terms":"cd22cca3898f1c5c28a4","base":"ba7baeeab36af90544228215d4f1fd8ab8962999","also":[],"auto":true}
    {"v":1,"at":"2026-12-31T04:56:08.010Z","type":"recovered","slice":"S1","commit":"ba7baeeab36af90544228215d4f1fd8ab8962999"}
    {"v":1,"at":"2026-12-31T04:56:08.010Z","type":"requested","trivial":false,"fresh":false}
    {"v":1,"at":"2026-12-31T04:56:08.010Z","type":"touched","paths":[]}
    {"v":1,"at":"2026-12-31T04:56:08.916Z","type":"touched","paths":["S2.txt"]}
    {"v":1,"at":"2026-12-31T04:56:09.321Z","type":"attempt-failed","account":"\"Add S2\"; changed S2.txt; test failed (ROOT_FOLDER/project/.git/worktrees/S2/belay-lane/logs/20261231045609-test-5387.log)"}
    {"v":1,"at":"2026-12-31T04:56:09.490Z","type":"attempt-failed","account":"\"Done.\"; changed S2.txt; test failed (ROOT_FOLDER/project/.git/worktrees/S2/belay-lane/logs/20261231045609-test-5945.log)"}
    {"v":1,"at":"2026-12-31T04:56:09.703Z","type":"attempt-failed","account":"\"Done.\"; changed S2.txt; test failed (ROOT_FOLDER/project/.git/worktrees/S2/belay-lane/logs/20261231045609-test-8730.log)"}
    {"v":1,"at":"2026-12-31T04:56:09.703Z","type":"parked"}
  project/.git/worktrees/S2/belay-lane/results/46f178de553e307e423f.json: '{"v":1,"value":{"6074fe94f4f6d5d0b9bc":26}}'
  project/.git/worktrees/S2/belay-lane/results/b7f192912651560a5680.json: '{"v":1,"value":{"6074fe94f4f6d5d0b9bc":{"status":"failed","exitCode":1,"ms":26,"log":"ROOT_FOLDER/project/.git/worktrees/S2/belay-lane/logs/20261231045609-test-8730.log","flaky":false,"excerpt":"S2.txt:bad","marks":["e2e715e18cc4f4880780"]}}}'
  project/.git/worktrees/S2/belay-lane/results/df65038c29189f753618.json: '{"v":1,"value":{"6074fe94f4f6d5d0b9bc":{"status":"passed","exitCode":0,"ms":11,"log":"ROOT_FOLDER/project/.git/worktrees/S2/belay-lane/logs/20261231045609-test-5f64.log","flaky":false,"excerpt":"","marks":[]}}}'
  project/.git/worktrees/S2/belay-lane/trust/12ae32cb1ec02d01eda3.jsonl: |
    {"v":1,"at":"2026-12-31T04:56:04.348Z","type":"checks-confirmed","checks":[{"name":"test","run":"! grep -s bad *.txt"}],"by":"policy"}
    {"v":1,"at":"2026-12-31T04:56:07.905Z","type":"styled","style":"drive","over":"pair"}
  project/.git/worktrees/S2/commondir: |
    ../..
  project/.git/worktrees/S2/gitdir: |
    ROOT_FOLDER/home/.pi/agent/belay-lanes/RUN_FOLDER/S2/.git
  project/.git/worktrees/S2/logs/HEAD: |
    0000000000000000000000000000000000000000 ba7baeeab36af90544228215d4f1fd8ab8962999 Test User <test@example.com> 1798692967 +0000
  project/S1.txt: |
    S1
  project/diary.md: |
    Monday
    Rain
objects:
  project/.git/belay/objects:
    tree 1ad526bc9294f6e0eb20396955d364e56c57f2be: |
      040000 tree 179c5ec5f04d4a3041667b860963294c05a679ae	.belay
      100644 blob ef8af0afb81dfabb836f8729a56b187dcb430ddb	diary.md
    tree 80ae569eaf723eb6825d663fcbef72c82f3a4619: |
      040000 tree 179c5ec5f04d4a3041667b860963294c05a679ae	.belay
      100644 blob 055551059b65104703e153c7ac88b0a5f4eb2c2a	S1.txt
      100644 blob ef8af0afb81dfabb836f8729a56b187dcb430ddb	diary.md
    tree eaf2166f6d20bbab242a3c202ff483787fa88c94: |
      040000 tree 179c5ec5f04d4a3041667b860963294c05a679ae	.belay
      100644 blob 055551059b65104703e153c7ac88b0a5f4eb2c2a	S1.txt
      100644 blob e9e3a4ae779117f283b8a23ac11d128b5d1832a3	diary.md
    blob ef8af0afb81dfabb836f8729a56b187dcb430ddb: |
      Monday
      Rain
  project/.git/objects:
    blob 04f58f78ec2a48874528772b88c9c04fffda4ad2: |
      # Log

      ### [LOG-001] - [DECISION] - Count in minutes - Task: S1

      **Timestamp:** 2026-12-31 04:56 UTC <!-- 56c685 -->

      Seconds are too fine.
      Nobody asked for hours.

      <!-- end 56c685 -->

      ### [LOG-002] - [EXEC] - Finished S1: Part 1 - Task: S1

      **Timestamp:** 2026-12-31 04:56 UTC <!-- 7867a3 -->

      Add S1

      - Criteria: C1
      - Files: `S1.txt`
      - Proof: exact; test passed

      <!-- end 7867a3 -->
    blob 055551059b65104703e153c7ac88b0a5f4eb2c2a: |
      S1
    blob 16631bb0946e375aa80f3fc0076000c6d380aaaf: |
      # Tea timer

      ## Goal

      Time the tea.

      ## Criteria

      - C1: It rings

      ## Slices

      - [ ] S1: Part 1
        - Files: `S1.txt`
        - Criteria: C1
      - [ ] S2: Part 2
        - Files: `S2.txt`
        - Criteria: C1
        - Depends on: S1
      - [ ] S3: Part 3
        - Files: `S3.txt`
        - Criteria: C1
        - Depends on: S2
    tree 179c5ec5f04d4a3041667b860963294c05a679ae: |
      100644 blob 9797c34e6bdffe0894ab5ed0beab534b9b3831a5	settings.json
    tree 43e19e453d70e07cd2ca451d8d646bd2fa1b8410: |
      040000 tree 48b6f75165fcaaf2c5a26e88ee8626a37bc0ed90	.belay
      100644 blob 055551059b65104703e153c7ac88b0a5f4eb2c2a	S1.txt
      100644 blob e9e3a4ae779117f283b8a23ac11d128b5d1832a3	diary.md
    tree 48b6f75165fcaaf2c5a26e88ee8626a37bc0ed90: |
      100644 blob e2e397d2a77a7bd68ed082e8c5935ab8c9eb43f0	.gitattributes
      100644 blob c1c05dd8ed90437e2185134d7a919061267bb34d	DECISIONS.md
      100644 blob d00491fd7e5bb6fa28c517a0bb32b8b506539d4d	VERSION
      100644 blob 9797c34e6bdffe0894ab5ed0beab534b9b3831a5	settings.json
      040000 tree 5440c6c37129d463f0f6b82c3f09b69fa275f084	work
    tree 5440c6c37129d463f0f6b82c3f09b69fa275f084: |
      040000 tree ba99f8557792291370976638abe9daa1add1864b	2026-12-31-tea-timer-e3ce4b
    blob 67be85f1274474029aad8a75b823592324305aa4: |
      bad
    tree 7320dd375839cc3d8e97747aa01185d3bb56cf08: |
      040000 tree b4660f8bd8d2eccfff6f848d93a7f08c03ea76bf	.belay
      100644 blob e9e3a4ae779117f283b8a23ac11d128b5d1832a3	diary.md
    commit 7d95ce44ec48a1d46fbef89e993e00204b2d2501: |
      tree c7bb664c3e99e52447a11af17fee96c66ba762f0
      author Test User <test@example.com> 1798692963 +0000
      committer Test User <test@example.com> 1798692963 +0000

      Start
    tree 87ac87582a5b0767340f0acc60f98047fafc1787: |
      100644 blob da09939f5453809f7eb1719763d8c9fde3be610a	LOG.md
      100644 blob 16631bb0946e375aa80f3fc0076000c6d380aaaf	PLAN.md
    blob 9797c34e6bdffe0894ab5ed0beab534b9b3831a5: |
      {"checks":[{"name":"test","run":"! grep -s bad *.txt"}]}
    tree b4660f8bd8d2eccfff6f848d93a7f08c03ea76bf: |
      100644 blob e2e397d2a77a7bd68ed082e8c5935ab8c9eb43f0	.gitattributes
      100644 blob c1c05dd8ed90437e2185134d7a919061267bb34d	DECISIONS.md
      100644 blob d00491fd7e5bb6fa28c517a0bb32b8b506539d4d	VERSION
      100644 blob 9797c34e6bdffe0894ab5ed0beab534b9b3831a5	settings.json
      040000 tree f331f4e6c967e9056902dfb9103c4ebceea1aafa	work
    blob b9faaa3e2e43d9b90bcdcc166035507e8e30b74e: |
      # Tea timer

      ## Goal

      Time the tea.

      ## Criteria

      - C1: It rings

      ## Slices

      - [x] S1: Part 1
        - Files: `S1.txt`
        - Criteria: C1
      - [ ] S2: Part 2
        - Files: `S2.txt`
        - Criteria: C1
        - Depends on: S1
      - [ ] S3: Part 3
        - Files: `S3.txt`
        - Criteria: C1
        - Depends on: S2
    commit ba7baeeab36af90544228215d4f1fd8ab8962999: |
      tree 43e19e453d70e07cd2ca451d8d646bd2fa1b8410
      parent 7d95ce44ec48a1d46fbef89e993e00204b2d2501
      author Test User <test@example.com> 1798692967 +0000
      committer Test User <test@example.com> 1798692967 +0000

      Add S1

      Belay-Work: 2026-12-31-tea-timer-e3ce4b
      Belay-Slice: S1
      Belay-Checks: exact; test passed
    tree ba99f8557792291370976638abe9daa1add1864b: |
      100644 blob 04f58f78ec2a48874528772b88c9c04fffda4ad2	LOG.md
      100644 blob b9faaa3e2e43d9b90bcdcc166035507e8e30b74e	PLAN.md
    blob c1c05dd8ed90437e2185134d7a919061267bb34d: |
      # Decisions

      ### [LOG-001] - [DECISION] - Count in minutes - Task: S1

      **Timestamp:** 2026-12-31 04:56 UTC <!-- 56c685 -->

      Seconds are too fine.
      Nobody asked for hours.

      <!-- end 56c685 -->
    tree c7bb664c3e99e52447a11af17fee96c66ba762f0: |
      040000 tree 179c5ec5f04d4a3041667b860963294c05a679ae	.belay
      100644 blob e9e3a4ae779117f283b8a23ac11d128b5d1832a3	diary.md
    blob d00491fd7e5bb6fa28c517a0bb32b8b506539d4d: |
      1
    blob da09939f5453809f7eb1719763d8c9fde3be610a: |
      # Log

      ### [LOG-001] - [DECISION] - Count in minutes - Task: S1

      **Timestamp:** 2026-12-31 04:56 UTC <!-- 56c685 -->

      Seconds are too fine.
      Nobody asked for hours.

      <!-- end 56c685 -->
    blob e2e397d2a77a7bd68ed082e8c5935ab8c9eb43f0: |
      LOG.md merge=union
      DECISIONS.md merge=union
      INBOX.md merge=union
      HISTORY.md merge=union
      IMPORTED.md merge=union
    blob e69de29bb2d1d6434b8b29ae775ad8c2e48c5391: ""
    blob e9e3a4ae779117f283b8a23ac11d128b5d1832a3: |
      Monday
    tree f331f4e6c967e9056902dfb9103c4ebceea1aafa: |
      040000 tree 87ac87582a5b0767340f0acc60f98047fafc1787	2026-12-31-tea-timer-e3ce4b
  project/.git/worktrees/S2/belay-lane/objects:
    blob 67be85f1274474029aad8a75b823592324305aa4: |
      bad
    tree 6b7863f95f7758c4326341dff8cf6b13423afb10: |
      040000 tree 179c5ec5f04d4a3041667b860963294c05a679ae	.belay
      100644 blob 055551059b65104703e153c7ac88b0a5f4eb2c2a	S1.txt
      100644 blob 67be85f1274474029aad8a75b823592324305aa4	S2.txt
      100644 blob e9e3a4ae779117f283b8a23ac11d128b5d1832a3	diary.md
    tree eaf2166f6d20bbab242a3c202ff483787fa88c94: |
      040000 tree 179c5ec5f04d4a3041667b860963294c05a679ae	.belay
      100644 blob 055551059b65104703e153c7ac88b0a5f4eb2c2a	S1.txt
      100644 blob e9e3a4ae779117f283b8a23ac11d128b5d1832a3	diary.md
