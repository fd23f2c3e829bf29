import { hasOption, optionValues, readArguments } from "./options.ts";
import { fromPowerShell } from "./powershell.ts";
import { gap, programName, quoteShell, type Sketch } from "./sketch.ts";

/** What a wrapper starts: a program with its arguments, or a script with its positional parameters. */
export interface Launch {
  script?: Sketch;
  argv: readonly Sketch[];
  folder?: Sketch;
  /** `NAME=value` words. */
  set?: readonly Sketch[];
  unset?: readonly string[] | "all";
}

/** Each field but `operands` lists options, space-separated. */
interface Grammar {
  valued?: string;
  /** With one of these, nothing is run. */
  inert?: string;
  folder?: string;
  script?: string;
  /** How many operands come before the command. */
  operands?: number;
}

const NPX: Grammar = { valued: "-p --package -w --workspace --prefix", script: "-c --call" };

/** These find the program themselves, so it need not be on PATH. */
const RUNNERS: Record<string, Grammar> = {
  npx: NPX,
  pnpx: NPX,
  bunx: NPX,
  "npm exec": NPX,
  "npm x": NPX,
  "bun x": NPX,
  "pnpm exec": {},
  "pnpm dlx": { valued: "--package" },
  "yarn exec": {},
  "yarn dlx": { valued: "-p --package" },
  "bundle exec": {},
  "poetry run": {},
  "pipenv run": {},
  "uv run": { valued: "--with -p --python --project --package --extra --group --env-file", folder: "--directory" },
  "direnv exec": { operands: 1 },
};

const GRAMMARS = new Map<string, Grammar>(
  Object.entries({
    ...RUNNERS,
    builtin: {},
    busybox: {},
    caffeinate: { valued: "-t -w" },
    chronic: {},
    command: { inert: "-v -V" },
    "cross-env": {},
    doas: { valued: "-u -C" },
    env: { valued: "-u --unset -a --argv0 -P -S --split-string", folder: "-C --chdir" },
    exec: { valued: "-a" },
    flock: { valued: "-w --timeout -E", script: "-c --command", operands: 1 },
    gtimeout: { valued: "-k --kill-after -s --signal", operands: 1 },
    ionice: { valued: "-c --class -n --classdata", inert: "-p" },
    nice: { valued: "-n --adjustment" },
    nohup: {},
    rtk: {},
    setsid: {},
    stdbuf: { valued: "-i -o -e --input --output --error" },
    sudo: { valued: "-u --user -g --group -p --prompt -C -r -t -T -U", inert: "-l -e -v", folder: "-D --chdir" },
    taskset: { inert: "-p", operands: 1 },
    time: { valued: "-f --format -o --output" },
    timeout: { valued: "-k --kill-after -s --signal", operands: 1 },
    unbuffer: {},
    winpty: {},
    xargs: { valued: "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars" },
  }),
);

const SHELLS = new Set(["bash", "sh", "zsh", "dash", "ksh", "ash"]);
const TAKES_ASSIGNMENTS = new Set(["env", "sudo", "cross-env"]);
const ITEM = gap("%item");

export function isPackageRunner(program: string): boolean {
  return Object.keys(RUNNERS).some((runner) => runner.split(" ")[0] === programName(program));
}

/** What a command starts on behalf of its caller; nothing when it is not a wrapper. */
export function unwrap(argv: readonly Sketch[], stdin: Sketch | undefined): Launch[] {
  const name = programName(argv[0]);
  const args = argv.slice(1);
  if (SHELLS.has(name)) return unwrapShell(args, stdin);
  switch (name) {
    case "eval":
      return [{ script: args.slice(args[0] === "--" ? 1 : 0).join(" "), argv: [] }];
    case "trap":
      return args.length > 1 && !args[0]?.startsWith("-") ? [{ script: args[0], argv: [] }] : [];
    case "find":
      return unwrapFind(args);
    case "cmd":
    case "pwsh":
    case "powershell": {
      const at = args.findIndex((arg) => /^(\/\/?c|-c|-command)$/i.test(arg));
      return at < 0 ? [] : [{ script: fromPowerShell(args.slice(at + 1).join(" ")), argv: [] }];
    }
  }
  const twoWords = GRAMMARS.get(`${name} ${args[0]}`);
  const grammar = twoWords ?? GRAMMARS.get(name);
  return grammar ? unwrapProgram(name, twoWords ? args.slice(1) : args, grammar) : [];
}

function unwrapProgram(name: string, args: readonly Sketch[], grammar: Grammar): Launch[] {
  const { valued = "", inert = "", folder = "", script = "", operands = 0 } = grammar;
  const read = readArguments(args, `${valued} ${folder} ${script}`, "leading");
  if (hasOption(read, `--help --version ${inert}`)) return [];
  let argv = read.operands.slice(operands);
  const launch: Launch = { argv: [], folder: optionValues(read, folder).at(-1) };
  const text = argv[0] && script.split(" ").includes(argv[0]) ? argv[1] : optionValues(read, script)[0];
  if (text !== undefined) return [{ ...launch, script: text }];
  if (name === "rtk" && /^(?:proxy|err|test|summary)$/.test(argv[0] ?? "")) argv = argv.slice(1);
  if (name === "env") {
    launch.unset = hasOption(read, "-i --ignore-environment") ? "all" : optionValues(read, "-u --unset");
    const [split] = optionValues(read, "-S --split-string");
    if (split !== undefined) return [{ ...launch, script: `env ${split} ${argv.map(quoteShell).join(" ")}` }];
    if (argv[0] === "-") argv = argv.slice(1);
  }
  if (TAKES_ASSIGNMENTS.has(name)) {
    const end = argv.findIndex((word) => !/^\w+=/.test(word));
    launch.set = argv.splice(0, end < 0 ? argv.length : end);
  }
  if (argv.length === 0) return [];
  if (name === "xargs") {
    const mark = optionValues(read, "-I -J --replace")[0] ?? (hasOption(read, "-i --replace") ? "{}" : undefined);
    argv = mark ? argv.map((word) => word.replaceAll(mark, ITEM)) : [...argv, ITEM];
  }
  // npm takes its own options up to a `--`, even after the program's name.
  if (name === "npm" && argv[1] === "--") argv.splice(1, 1);
  return [{ ...launch, argv }];
}

function unwrapShell(args: readonly Sketch[], stdin: Sketch | undefined): Launch[] {
  const signed = args.map((arg) => (/^\+[a-z]+$/i.test(arg) && arg !== "+n" ? `-${arg.slice(1)}` : arg));
  const read = readArguments(signed, "-o -O --rcfile --init-file", "leading");
  const operands = args.slice(args.length - read.operands.length);
  if (hasOption(read, "-n --help --version")) return [];
  if (hasOption(read, "-c")) return operands.length > 0 ? [{ script: operands[0], argv: operands.slice(2) }] : [];
  const readsStdin = hasOption(read, "-s") || operands.length === 0 || operands[0] === "-";
  return readsStdin && stdin !== undefined ? [{ script: stdin, argv: operands }] : [];
}

function unwrapFind(args: readonly Sketch[]): Launch[] {
  const launches: Launch[] = [];
  let open: Sketch[] | undefined;
  for (const [at, arg] of args.entries()) {
    if (open && (arg === ";" || (arg === "+" && args[at - 1] === "{}"))) open = undefined;
    else if (open) open.push(arg.replaceAll("{}", ITEM));
    else if (/^-(exec|ok)(dir)?$/.test(arg)) {
      open = [];
      launches.push({ argv: open, folder: arg.endsWith("dir") ? ITEM : undefined });
    }
  }
  return launches;
}

/** What a command prints, for the few whose output the script itself spells out. */
export function printedBy([name, ...args]: readonly Sketch[], cwd: Sketch, stdin?: Sketch): Sketch | undefined {
  switch (name) {
    case "pwd":
      return cwd;
    case "cat":
      return args.length === 0 ? stdin : undefined;
    case "echo": {
      const flags = /^-[neE]+$/.test(args[0] ?? "") ? args.shift() : undefined;
      return flags?.includes("e") ? args.join(" ").replaceAll("\\n", "\n") : args.join(" ");
    }
    case "printf": {
      const [format = "", ...values] = args.map((arg, at) => (at === 0 ? arg.replaceAll("\\n", "\n") : arg));
      if (format === "%s\n") return values.join("\n");
      const slots = format.split("%s");
      if (slots.length !== values.length + 1 || /[%\\]/.test(slots.join(""))) return undefined;
      return slots.map((slot, at) => slot + (values[at] ?? "")).join("");
    }
    case "which":
    case "command":
      return args.length === (name === "which" ? 1 : 2) ? `${gap("%bin")}/${args.at(-1)}` : undefined;
    default:
      return undefined;
  }
}
