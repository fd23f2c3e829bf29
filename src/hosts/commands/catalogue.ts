/** Every command, as data. The command line, `/belay`, the options' types and, by `npm run docs`, the launcher's list and the reference page are all made from this. */

import { type CommandEntry, READER } from "./entry.ts";
import { HOST_COMMANDS } from "./host-catalogue.ts";
import { RUN_COMMANDS } from "./run-catalogue.ts";
import { SETUP_COMMANDS } from "./setup-catalogue.ts";
import { WISHLIST_COMMANDS } from "./wishlist-catalogue.ts";

const IGNORE = [
  "--ignore <glob>",
  "leave these paths out, in place of those in .edcignore; may be repeated",
  "repeats",
] as const;

const NO_OPEN = ["--no-open", "only print the URL"] as const;

export const COMMANDS = {
  status: {
    file: "workflow",
    summary: "Show the work, its proof and the next move",
    options: [["--board", "with --json: all that an editor shows, with the status as one field; exits with 0"]],
  },
  verify: {
    file: "workflow",
    inPi: "when-idle",
    summary: "Run the confirmed checks on the current changes",
    details:
      "A pass on the same content is reused. When the agent has changed nothing, your own uncommitted files are checked.",
    options: [
      ["--all", "run every project check afresh, deferred ones too"],
      ["--deep", "gather all evidence with no limit of time, and run the checks with dependencies installed afresh"],
    ],
  },
  finish: {
    file: "workflow",
    inPi: "when-idle",
    summary: "Prove the change or open slice, and commit it",
    details:
      "When the agent has changed nothing, your own uncommitted files are the change. At a terminal it lists the files and asks first.",
    options: [
      ["-m, --message <text>", "the commit message (default: the agent's, else the slice's title)"],
      ["-y, --yes", "do not ask, and accept any flags"],
      ["--manual", "where there are no checks, or a slice needs no change, record that you checked it by hand"],
      ["--no-commit", "finish, and leave the files uncommitted"],
    ],
    human: true,
  },
  approve: {
    file: "workflow",
    summary: "Accept the plan that is waiting, or reject it",
    details: "At a terminal it shows the plan and asks first.",
    argument: ["[work]", "take up this plan from .belay/work, such as an imported one; a part of its id is enough"],
    options: [
      ["--reject <reason...>", "reject it; the reason goes to the model with your next message"],
      ["--contract <id>", "decide only if the plan is still the one that `status --board` gave with this id"],
      ["-y, --yes", "do not ask"],
    ],
    human: true,
  },
  waive: {
    file: "workflow",
    summary: "Accept flags, findings or a failing check, or claim changed files as yours",
    details:
      "With no target it accepts every flag and finding, and every failure that was there before the first edit. A waived check is never shown as passed. A secret is accepted only by the name of its file.",
    argument: [
      "[target...]",
      "a failing check's name, a kind of flag, `review`, `lost`, or a path: its flags and secrets are accepted, or else it is claimed",
    ],
    human: true,
  },
  undo: {
    file: "workflow",
    inPi: "when-idle",
    summary: "Take back the last slice or small change, keeping its edits",
    details:
      "The commit is kept under refs/belay/undone/. A commit that is pushed, or is not the latest, is left alone.",
    human: true,
  },
  rewind: {
    file: "rewind",
    inPi: "when-idle",
    summary: "Take back what the agent did in a request: its edits, its shell's, its commits and the work's state",
    details:
      "By default it is the last request that changed anything, and one further back each time. Your own later edits stay; exit code 1 means that it was refused, or that a file was left as it is. At a terminal it lists the files and asks first, and inside Pi it offers the requests to pick from.",
    options: [
      ["--list", "list the restore points, newest first"],
      ["--to <id>", "take back this request and all after it"],
      ["--redo", "take back the last rewind"],
      ["-y, --yes", "do not ask"],
    ],
    human: true,
  },
  abandon: {
    file: "workflow",
    summary: "End the open work, keeping its edits and commits",
    details: "It also sets a damaged journal aside, whole.",
    human: true,
  },
  init: {
    file: "workflow",
    summary: "Write the detected checks to .belay/settings.json",
    details: "Optional: Belay works without the file. Checks that the file already names are left as they are.",
    options: [["-y, --yes", "also confirm the checks, without asking"]],
    human: true,
  },
  trust: {
    file: "workflow",
    summary: "Confirm the project's checks on this machine",
    options: [["-y, --yes", "do not ask"]],
    human: true,
  },
  map: {
    file: "map",
    freeText: true,
    summary: "Name the files that a task needs, with their main symbols and tests",
    details: "It waits until the index is whole. With no task it lists the most active files.",
    argument: ["[task...]", "the task in plain words, or a symbol's name to see who uses it"],
    options: [
      ["--limit <n>", "the most files to list (default: 10)"],
      ["--path <path...>", "describe these files in full, or rank only within these folders"],
    ],
  },
  log: {
    file: "notes",
    freeText: true,
    summary: "List and search the log, the decisions and the inbox",
    details: "Archived work is included. An id shows that entry whole, with what it rests on and what came of it.",
    argument: ["[words...]", "words that an entry must hold, or ids such as LOG-007"],
    options: [
      ["--type <type>", "only entries of this type, such as DECISION"],
      ["--work <id>", "only the log of this work"],
      ["--limit <n>", "the most entries to list, the newest kept (default: 50)"],
      ["--full", "show each entry whole"],
    ],
  },
  note: {
    file: "notes",
    summary: "Add an entry to the log",
    argument: ["<type-and-title...>", "a type, such as DECISION, and then the title"],
    options: [
      ["--body <text>", "why, and what was rejected"],
      ["--links <id...>", "earlier entries that it rests on"],
      ["--supersedes <id...>", "entries that it replaces or resolves"],
      ["--evidence <place...>", "lines to quote, as path:line or path:first-last"],
    ],
  },
  inbox: {
    file: "notes",
    freeText: true,
    summary: "List the parked ideas, or park one",
    argument: ["[idea...]", "the idea to park"],
    options: [["--resolve <id...>", "close these items; the words say how they ended"]],
  },
  pr: {
    file: "records",
    summary: "Write a pull request description from the plan, its decisions and its proofs",
    details: "It prints Markdown, and needs no model.",
    argument: ["[work]", "the id of a work (default: those on this branch)"],
    options: [["--base <ref>", "the branch to merge into (default: detected)"]],
  },
  archive: {
    file: "records",
    summary: "Move finished work to .belay/archive/, and add it to HISTORY.md",
    argument: ["[work...]", "the ids to move (default: all that are finished or abandoned)"],
    options: [["--dry-run", "say what would move, and change nothing"]],
  },
  import: {
    file: "import",
    summary: "Bring over memory and open work from GedPi, GSD-Lite, spec-kit and OpenSpec, and SpecPi's wishlist",
    details:
      "The originals are left alone, and a second run changes nothing. From the model's shell only --dry-run is allowed.",
    options: [["--dry-run", "say what would be written, and change nothing"]],
  },
  standards: {
    file: "standards",
    summary: "List the rule files of other agents, and choose which Belay passes on",
    details: "A folder means the rules in it. A file outside the project is kept only when named.",
    argument: ["[action...]", "`keep` or `skip`, and then paths (default: all that are undecided)"],
  },
  skills: {
    file: "skills",
    summary: "List skills, or add, trust or remove one in .belay/skills/",
    argument: [
      "[action...]",
      "`add` and a folder, git URL or npm:package, with a skill's name if it has several; or `trust` or `remove` and a name",
    ],
    options: [["-y, --yes", "do not ask"]],
  },
  roles: {
    file: "roles",
    summary: "Show the roles, switch them on or off, or choose their models",
    argument: [
      "[action...]",
      "`on`, `off` or `setup`; `critique` and a mode; or a role and then `on`, `off`, `default` or a model",
    ],
    options: [["--project", "write to .belay/settings.json, and not to your own settings"]],
  },
  context: {
    file: "context",
    summary: "Build, update and route the module notes",
    details: "With no action it lists the modules, and says which notes are stale.",
    argument: ["[action...]", "`build`; `update`; `mode`, with `advisory` or `inject` to set it; or `route` and paths"],
    options: [
      ["--force", "build: propose the modules and write every note afresh"],
      ["--focus <module...>", "build or update only these modules"],
      ["--base <ref>", "update: for notes that EDC wrote, go by what changed since this ref"],
      ["--pointer", "add a marked pointer to the index in AGENTS.md, without asking"],
      ["--no-pointer", "do not offer that pointer, or remove it"],
      IGNORE,
      ...READER,
    ],
  },
  review: {
    file: "review",
    summary: "Review a branch, a commit, a diff, a pull request or uncommitted work",
    details:
      "It writes review-<target>.md. Inside Pi it runs in the background. Exit code 1 means a finding at or above --fail-on, or code that could not be reviewed.",
    argument: [
      "[target]",
      "a branch (default: the current one), commit, range, diff file or pull request URL; `uncommitted`; or `status` or `stop`, for the review in the background",
    ],
    options: [
      ["--base <ref>", "review what the target adds to this (default: the base branch, or a commit's parent)"],
      ["--pr <number>", "review this pull request, through gh"],
      ["--uncommitted", "the same as the target `uncommitted`; with --base, the branch's commits too"],
      ["--evidence-only", "print what code can say about the change, and call no model"],
      ["--fail-on <severity>", "critical, high, medium, low or never (default: high)"],
      ["--sarif [file]", "write SARIF to the file, or to stdout"],
      ["--context-refresh", "update stale module notes first, without asking"],
      ["--no-context-refresh", "use the module notes as they are"],
      ["--ignore-context", "use no module notes"],
      ["--background", "return at once; see `review status`"],
      ["--wait", "inside Pi, stay in the foreground"],
      IGNORE,
      ...READER,
    ],
  },
  audit: {
    file: "audit",
    summary: "Find clones, unused code, wrappers, oversized files, complex functions and import cycles",
    details: "It needs no model, and ranks what it finds by how often the file changes.",
    argument: ["[path...]", "report only on these files or folders"],
    options: [
      ["--base <ref>", "show only what the branch adds to this"],
      ["--deep", "add a reader's judgement of over-engineering"],
      ["--limit <n>", "the most findings to print (default: 50); --json has them all"],
      IGNORE,
      ...READER,
    ],
  },
  trace: {
    file: "trace",
    summary: "Show which tests prove each criterion",
    details:
      "Archived work is included. The checks are run again if they last took under 15 s. Exit code 1 means that a criterion's test fails or is gone.",
    argument: ["[work]", "the id of a work, or a part of it (default: all)"],
    options: [
      ["--run", "run the checks on the present content, however long they take"],
      ["--counter", "run the work's new tests on the old source, and name those that pass anyway"],
      ["--base <ref>", "with --counter: take the old source from here"],
    ],
  },
  ci: {
    file: "trace",
    summary: "Judge a branch afresh, by the base branch's checks and its own plans",
    details: "It needs no model, journal or trust, and writes a job summary where GITHUB_STEP_SUMMARY is set.",
    options: [
      ["--base <ref>", "the branch to merge into (default: detected)"],
      ["--accept-flags", "a person has looked at the flags and secrets, so they do not fail the run"],
      ["--require-tests", "fail when a criterion is uncovered"],
    ],
  },
  ...RUN_COMMANDS,
  diff: {
    file: "diff",
    inPi: "beside",
    summary: "Review changes in the browser, and comment on lines",
    details:
      "It prints its URL, serves until you are done, and then prints your comments. Exit code 3 means that the page was closed with no answer.",
    argument: ["[target]", "a slice's id, a branch, a commit or a range (default: the uncommitted work)"],
    options: [
      ["--base <ref>", "show what the target adds to this"],
      NO_OPEN,
      ["--files", "open no page, and list a slice's files"],
      ["--work <id>", "with --files: the work that the slice belongs to"],
      ["--text <path>", "print this file as it is in a side that --files --json names; may be repeated", "repeats"],
    ],
  },
  view: {
    file: "view",
    inPi: "beside",
    summary: "Watch the work in the browser: slices, checks, criteria, log and cost",
    details: "It prints its URL, and serves until the page is closed.",
    options: [NO_OPEN],
  },
  settings: {
    file: "settings",
    summary: "Show or change the settings",
    details: "At a terminal or inside Pi, with no key, it opens an editor of every preference.",
    argument: [
      "[key-and-value...]",
      "a key such as `smallChange.files`, to show it; then a value, or `default`, to set it",
    ],
    options: [["--project", "write to .belay/settings.json, and not to your own settings"]],
  },
  push: {
    file: "push",
    summary: "Prove the branch and push it",
    details: "If the push is rejected it fetches, rebases, proves again and tries once more. It never forces.",
    human: true,
  },
  usage: {
    file: "usage",
    summary: "Show tokens, cache hits and cost by model, role and slice",
    details: "Inside Pi it also shows the conversation's, and the provider's quota.",
    argument: ["[work]", "the id of a work, or a part of it (default: the open or latest one)"],
  },
  jobs: {
    file: "jobs",
    summary: "Run, list, tail and stop commands in the background",
    argument: ["[action...]", "`run` and a command; `list`; or `tail` or `stop` and a job's number"],
    options: [["--limit <n>", "tail: the most lines to show (default: 40)"]],
  },
  update: {
    file: "update",
    summary: "Install a newer Belay from your npm registry",
    details:
      "With --extensions, --models or a package's source it is Pi's own update. Pi itself is updated only with Belay.",
    options: [
      ["--check", "only ask"],
      ["-y, --yes", "do not ask before installing"],
    ],
  },
  ...SETUP_COMMANDS,
  ...WISHLIST_COMMANDS,
  ...HOST_COMMANDS,
  off: {
    file: "workflow",
    summary: "Switch Belay off in this project",
    human: true,
  },
  on: {
    file: "workflow",
    summary: "Switch Belay on again",
    human: true,
  },
  doctor: {
    file: "doctor",
    summary: "Look for what would stop Belay here, and say how to fix it",
  },
  demo: {
    file: "demo",
    inPi: "when-idle",
    summary: "Watch Belay catch a false claim, with a scripted model",
    details: "It works in a temporary repository, and needs no credentials and no git identity.",
    options: [["--keep", "keep the temporary repository"]],
  },
} as const satisfies Record<string, CommandEntry>;

export type CommandName = keyof typeof COMMANDS;

export function entryOf(word: string | undefined): CommandEntry | undefined {
  return word !== undefined && Object.hasOwn(COMMANDS, word) ? COMMANDS[word as CommandName] : undefined;
}

/** Acts that exist only as `/belay <act>`. */
export const PI_ONLY = {
  cancel: "Cancel the checks that are running",
  menu: "Choose among review, review status, build, update, audit and doctor",
  upgrade: "Install a newer Belay. Inside Pi, `/belay update` is short for `/belay context update`",
  takeover: "Take the work over from another agent in this worktree",
};

export const EXIT_CODES = [
  "Nothing changed, or the changes are proven and finishing is or would be allowed",
  "Not done: a check failed, a plan is needed, or slices remain",
  "Usage or environment",
  "Waiting for a person; the message names the command that resumes",
] as const;
