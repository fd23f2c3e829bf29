# Stored by Belay 0.1.0, and written here by record.ts.
files:
  project/.belay/.gitattributes: |
    LOG.md merge=union
    DECISIONS.md merge=union
    INBOX.md merge=union
    HISTORY.md merge=union
    IMPORTED.md merge=union
  project/.belay/DECISIONS.md: |
    # Decisions

    ### [LOG-001] - [DECISION] - Count in minutes - Task: S1

    **Timestamp:** 2026-12-31 04:56 UTC <!-- fbeff5 -->

    Seconds are too fine.
    Nobody asked for hours.

    <!-- end fbeff5 -->
  project/.belay/VERSION: |
    1
  project/.belay/settings.json: |
    {"checks":[{"name":"test","run":"! grep -s bad *.txt"}]}
  project/.belay/work/2026-12-31-tea-timer-6c669e/LOG.md: |
    # Log

    ### [LOG-001] - [DECISION] - Count in minutes - Task: S1

    **Timestamp:** 2026-12-31 04:56 UTC <!-- fbeff5 -->

    Seconds are too fine.
    Nobody asked for hours.

    <!-- end fbeff5 -->

    ### [LOG-002] - [EXEC] - Finished S1: Part 1 - Task: S1

    **Timestamp:** 2026-12-31 04:56 UTC <!-- 830381 -->

    Add S1

    - Criteria: C1
    - Files: `S1.txt`
    - Proof: local; test passed

    <!-- end 830381 -->
  project/.belay/work/2026-12-31-tea-timer-6c669e/PLAN.md: |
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
  project/.git/belay/journals/open/2026-12-31-tea-timer-6c669e.jsonl: |
    {"v":1,"at":"2026-12-31T04:56:01.606Z","type":"opened","prefix":"","worktree":"","branch":"main","head":"66a4f28cc372dbd7ac59e792223b24dce9264a80","baseline":"1ad526bc9294f6e0eb20396955d364e56c57f2be","dirt":["diary.md"],"detected":[],"spent":{"files":0,"lines":0}}
    {"v":1,"at":"2026-12-31T04:56:01.947Z","type":"plan-accepted","plan":{"title":"Tea timer","goal":"Time the tea.","users":"","constraints":[],"assumptions":[],"rejected":[],"criteria":[{"id":"C1","text":"It rings"}],"slices":[{"id":"S1","title":"Part 1","files":["S1.txt"],"criteria":["C1"],"checks":[],"dependsOn":[],"skills":[]},{"id":"S2","title":"Part 2","files":["S2.txt"],"criteria":["C1"],"checks":[],"dependsOn":["S1"],"skills":[]},{"id":"S3","title":"Part 3","files":["S3.txt"],"criteria":["C1"],"checks":[],"dependsOn":["S2"],"skills":[]}]},"markdown":"# Tea timer\n\n## Goal\n\nTime the tea.\n\n## Criteria\n\n- C1: It rings\n\n## Slices\n\n- [ ] S1: Part 1\n  - Files: `S1.txt`\n  - Criteria: C1\n- [ ] S2: Part 2\n  - Files: `S2.txt`\n  - Criteria: C1\n  - Depends on: S1\n- [ ] S3: Part 3\n  - Files: `S3.txt`\n  - Criteria: C1\n  - Depends on: S2\n","by":"policy"}
    {"v":1,"at":"2026-12-31T04:56:02.179Z","type":"touched","paths":["S1.txt"]}
    {"v":1,"at":"2026-12-31T04:56:02.461Z","type":"finishing","slice":"S1","summary":"Add S1","label":"local","tree":"80ae569eaf723eb6825d663fcbef72c82f3a4619","changed":["S1.txt"],"pid":7956,"paths":["S1.txt",".belay/.gitattributes",".belay/DECISIONS.md",".belay/VERSION",".belay/work/2026-12-31-tea-timer-6c669e/LOG.md",".belay/work/2026-12-31-tea-timer-6c669e/PLAN.md"],"untracked":["S1.txt",".belay/.gitattributes",".belay/DECISIONS.md",".belay/VERSION",".belay/work/2026-12-31-tea-timer-6c669e/LOG.md",".belay/work/2026-12-31-tea-timer-6c669e/PLAN.md"]}
    {"v":1,"at":"2026-12-31T04:56:02.560Z","type":"finished","slice":"S1","summary":"Add S1","label":"local","tree":"80ae569eaf723eb6825d663fcbef72c82f3a4619","changed":["S1.txt"],"commit":"dba67b53f3dacdd0571178ccc843f1ffcab7afc6","detected":[]}
    {"v":1,"at":"2026-12-31T04:56:02.709Z","type":"touched","paths":["S2.txt"]}
    {"v":1,"at":"2026-12-31T04:56:02.866Z","type":"attempt-failed","account":"\"Add S2\"; changed S2.txt; test failed (ROOT_FOLDER/project/.git/belay/logs/20261231045602-test-1d18.log)"}
    {"v":1,"at":"2026-12-31T04:56:02.980Z","type":"attempt-failed","account":"\"OK\"; changed S2.txt; test failed (ROOT_FOLDER/project/.git/belay/logs/20261231045602-test-c308.log)"}
    {"v":1,"at":"2026-12-31T04:56:03.139Z","type":"attempt-failed","account":"\"OK\"; changed S2.txt; test failed (ROOT_FOLDER/project/.git/belay/logs/20261231045603-test-92cd.log)"}
    {"v":1,"at":"2026-12-31T04:56:03.139Z","type":"parked"}
  project/.git/belay/memory/LOG-12ae32cb1ec02d01eda3.json: '{"v":1,"value":2}'
  project/.git/belay/results/11f8d20335bf7b967b78.json: '{"v":1,"value":{"6074fe94f4f6d5d0b9bc":{"status":"failed","exitCode":1,"ms":21,"log":"ROOT_FOLDER/project/.git/belay/logs/20261231045603-test-92cd.log","flaky":false,"excerpt":"S2.txt:bad","marks":["e2e715e18cc4f4880780"]}}}'
  project/.git/belay/results/7c8ab4d323e80fa83a0b.json: '{"v":1,"value":{"6074fe94f4f6d5d0b9bc":{"status":"passed","exitCode":0,"ms":15,"log":"ROOT_FOLDER/project/.git/belay/logs/20261231045602-test-a32e.log","flaky":false,"excerpt":"","marks":[]}}}'
  project/.git/belay/results/a7562323d9381bd8fe87.json: '{"v":1,"value":{"6074fe94f4f6d5d0b9bc":21}}'
  project/.git/belay/spending/2026-12-31-tea-timer-6c669e.jsonl: |
    {"v":1,"at":"2026-12-31T04:56:02.037Z","type":"spent","model":"scripted/scripted","role":"main","slice":null,"entry":"2026-12-31T04:56:01.308Z adffd606","input":3038,"output":101,"cacheRead":0,"cacheWrite":0,"dollars":0}
    {"v":1,"at":"2026-12-31T04:56:02.112Z","type":"spent","model":"scripted/scripted","role":"main","slice":"S1","entry":"2026-12-31T04:56:02.068Z ca0e4b5c","input":3272,"output":43,"cacheRead":0,"cacheWrite":0,"dollars":0}
    {"v":1,"at":"2026-12-31T04:56:02.204Z","type":"spent","model":"scripted/scripted","role":"main","slice":"S1","entry":"2026-12-31T04:56:02.122Z 87c107ed","input":3393,"output":25,"cacheRead":0,"cacheWrite":0,"dollars":0}
    {"v":1,"at":"2026-12-31T04:56:02.650Z","type":"spent","model":"scripted/scripted","role":"main","slice":"S1","entry":"2026-12-31T04:56:02.218Z 20bf51e4","input":3459,"output":28,"cacheRead":0,"cacheWrite":0,"dollars":0}
    {"v":1,"at":"2026-12-31T04:56:02.725Z","type":"spent","model":"scripted/scripted","role":"main","slice":"S2","entry":"2026-12-31T04:56:02.657Z 519d2209","input":3631,"output":25,"cacheRead":0,"cacheWrite":0,"dollars":0}
    {"v":1,"at":"2026-12-31T04:56:02.892Z","type":"spent","model":"scripted/scripted","role":"main","slice":"S2","entry":"2026-12-31T04:56:02.735Z 024a5377","input":3697,"output":28,"cacheRead":0,"cacheWrite":0,"dollars":0}
    {"v":1,"at":"2026-12-31T04:56:02.901Z","type":"spent","model":"scripted/scripted","role":"main","slice":"S2","entry":"2026-12-31T04:56:02.901Z aa9ff1dd","input":3830,"output":6,"cacheRead":0,"cacheWrite":0,"dollars":0}
    {"v":1,"at":"2026-12-31T04:56:03.009Z","type":"spent","model":"scripted/scripted","role":"main","slice":"S2","entry":"2026-12-31T04:56:03.009Z a40f0b89","input":3956,"output":6,"cacheRead":0,"cacheWrite":0,"dollars":0}
  project/.git/belay/trust/12ae32cb1ec02d01eda3.jsonl: |
    {"v":1,"at":"2026-12-31T04:56:01.633Z","type":"checks-confirmed","checks":[{"name":"test","run":"! grep -s bad *.txt"}],"by":"policy"}
  project/.git/config: |
    [core]
    	repositoryformatversion = 0
    	filemode = true
    	bare = false
    	logallrefupdates = true
  project/.git/logs/HEAD: |
    0000000000000000000000000000000000000000 66a4f28cc372dbd7ac59e792223b24dce9264a80 Test User <test@example.com> 1798692960 +0000	commit (initial): Start
    66a4f28cc372dbd7ac59e792223b24dce9264a80 dba67b53f3dacdd0571178ccc843f1ffcab7afc6 Test User <test@example.com> 1798692962 +0000	commit: Add S1
  project/.git/logs/refs/heads/main: |
    0000000000000000000000000000000000000000 66a4f28cc372dbd7ac59e792223b24dce9264a80 Test User <test@example.com> 1798692960 +0000	commit (initial): Start
    66a4f28cc372dbd7ac59e792223b24dce9264a80 dba67b53f3dacdd0571178ccc843f1ffcab7afc6 Test User <test@example.com> 1798692962 +0000	commit: Add S1
  project/.git/refs/heads/main: |
    dba67b53f3dacdd0571178ccc843f1ffcab7afc6
  project/S1.txt: |
    S1
  project/S2.txt: |
    bad
  project/diary.md: |
    Monday
    Rain
objects:
  project/.git/belay/objects:
    blob 055551059b65104703e153c7ac88b0a5f4eb2c2a: |
      S1
    tree 1ad526bc9294f6e0eb20396955d364e56c57f2be: |
      040000 tree 179c5ec5f04d4a3041667b860963294c05a679ae	.belay
      100644 blob ef8af0afb81dfabb836f8729a56b187dcb430ddb	diary.md
    blob 67be85f1274474029aad8a75b823592324305aa4: |
      bad
    tree 80ae569eaf723eb6825d663fcbef72c82f3a4619: |
      040000 tree 179c5ec5f04d4a3041667b860963294c05a679ae	.belay
      100644 blob 055551059b65104703e153c7ac88b0a5f4eb2c2a	S1.txt
      100644 blob ef8af0afb81dfabb836f8729a56b187dcb430ddb	diary.md
    tree 8be04b40c6db0ed510fcd7c9bbbfbbd71f5b3154: |
      040000 tree 179c5ec5f04d4a3041667b860963294c05a679ae	.belay
      100644 blob 055551059b65104703e153c7ac88b0a5f4eb2c2a	S1.txt
      100644 blob 67be85f1274474029aad8a75b823592324305aa4	S2.txt
      100644 blob ef8af0afb81dfabb836f8729a56b187dcb430ddb	diary.md
    tree eaf2166f6d20bbab242a3c202ff483787fa88c94: |
      040000 tree 179c5ec5f04d4a3041667b860963294c05a679ae	.belay
      100644 blob 055551059b65104703e153c7ac88b0a5f4eb2c2a	S1.txt
      100644 blob e9e3a4ae779117f283b8a23ac11d128b5d1832a3	diary.md
    blob ef8af0afb81dfabb836f8729a56b187dcb430ddb: |
      Monday
      Rain
  project/.git/objects:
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
    blob 19cd9343bfeba6e2752944e3c2f6652afb0c76ca: |
      # Decisions

      ### [LOG-001] - [DECISION] - Count in minutes - Task: S1

      **Timestamp:** 2026-12-31 04:56 UTC <!-- fbeff5 -->

      Seconds are too fine.
      Nobody asked for hours.

      <!-- end fbeff5 -->
    tree 3fb52f5dbf582ca65e0a3d1aa598a831c5d4da1e: |
      040000 tree 42a02d4517ee307909f8be5587a9352891dab1f8	2026-12-31-tea-timer-6c669e
    tree 42a02d4517ee307909f8be5587a9352891dab1f8: |
      100644 blob a2c17db0eba48a6bdf43986bc853f7705bf954de	LOG.md
      100644 blob b9faaa3e2e43d9b90bcdcc166035507e8e30b74e	PLAN.md
    blob 432508d8e292420c24c6ede12945e95e62bbc476: |
      # Log

      ### [LOG-001] - [DECISION] - Count in minutes - Task: S1

      **Timestamp:** 2026-12-31 04:56 UTC <!-- fbeff5 -->

      Seconds are too fine.
      Nobody asked for hours.

      <!-- end fbeff5 -->
    commit 66a4f28cc372dbd7ac59e792223b24dce9264a80: |
      tree c7bb664c3e99e52447a11af17fee96c66ba762f0
      author Test User <test@example.com> 1798692960 +0000
      committer Test User <test@example.com> 1798692960 +0000

      Start
    blob 67be85f1274474029aad8a75b823592324305aa4: |
      bad
    tree 71d9fc9b449763011e16da1d9e95f6aabda603ff: |
      040000 tree fa454a14579031731ca2c011972b1ea8ea425417	.belay
      100644 blob 055551059b65104703e153c7ac88b0a5f4eb2c2a	S1.txt
      100644 blob e9e3a4ae779117f283b8a23ac11d128b5d1832a3	diary.md
    blob 9797c34e6bdffe0894ab5ed0beab534b9b3831a5: |
      {"checks":[{"name":"test","run":"! grep -s bad *.txt"}]}
    blob a2c17db0eba48a6bdf43986bc853f7705bf954de: |
      # Log

      ### [LOG-001] - [DECISION] - Count in minutes - Task: S1

      **Timestamp:** 2026-12-31 04:56 UTC <!-- fbeff5 -->

      Seconds are too fine.
      Nobody asked for hours.

      <!-- end fbeff5 -->

      ### [LOG-002] - [EXEC] - Finished S1: Part 1 - Task: S1

      **Timestamp:** 2026-12-31 04:56 UTC <!-- 830381 -->

      Add S1

      - Criteria: C1
      - Files: `S1.txt`
      - Proof: local; test passed

      <!-- end 830381 -->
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
    tree c7bb664c3e99e52447a11af17fee96c66ba762f0: |
      040000 tree 179c5ec5f04d4a3041667b860963294c05a679ae	.belay
      100644 blob e9e3a4ae779117f283b8a23ac11d128b5d1832a3	diary.md
    blob d00491fd7e5bb6fa28c517a0bb32b8b506539d4d: |
      1
    commit dba67b53f3dacdd0571178ccc843f1ffcab7afc6: |
      tree 71d9fc9b449763011e16da1d9e95f6aabda603ff
      parent 66a4f28cc372dbd7ac59e792223b24dce9264a80
      author Test User <test@example.com> 1798692962 +0000
      committer Test User <test@example.com> 1798692962 +0000

      Add S1

      Belay-Work: 2026-12-31-tea-timer-6c669e
      Belay-Slice: S1
      Belay-Checks: local; test passed
    blob e2e397d2a77a7bd68ed082e8c5935ab8c9eb43f0: |
      LOG.md merge=union
      DECISIONS.md merge=union
      INBOX.md merge=union
      HISTORY.md merge=union
      IMPORTED.md merge=union
    blob e69de29bb2d1d6434b8b29ae775ad8c2e48c5391: ""
    blob e9e3a4ae779117f283b8a23ac11d128b5d1832a3: |
      Monday
    tree fa454a14579031731ca2c011972b1ea8ea425417: |
      100644 blob e2e397d2a77a7bd68ed082e8c5935ab8c9eb43f0	.gitattributes
      100644 blob 19cd9343bfeba6e2752944e3c2f6652afb0c76ca	DECISIONS.md
      100644 blob d00491fd7e5bb6fa28c517a0bb32b8b506539d4d	VERSION
      100644 blob 9797c34e6bdffe0894ab5ed0beab534b9b3831a5	settings.json
      040000 tree 3fb52f5dbf582ca65e0a3d1aa598a831c5d4da1e	work
