import { Command, CommanderError } from "commander";
import type { Readers } from "../../roles/readers.ts";
import { errorText } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import { inModelShell, packageVersions } from "../../system/package.ts";
import { printable } from "../../system/text/wording.ts";
import { COMMANDS, type CommandName, EXIT_CODES, entryOf } from "./catalogue.ts";
import type { Answer, Console, Invocation } from "./console.ts";
import type { CommandEntry } from "./entry.ts";

const AGENT_HELP = `
Anything else starts the Pi coding agent with Belay, and takes all of Pi's arguments:
  belay                     talk to the agent
  belay -c                  continue the last conversation
  belay --auto -p "task"    run headless; --auto authorises checks, plans and commits in advance

Exit codes:
${EXIT_CODES.map((meaning, code) => `  ${code}  ${meaning}`).join("\n")}`;

type Handler = (invocation: Invocation, io: Console) => Promise<Answer>;

/** Runs one command and returns its exit code. */
export async function runProgram(argv: readonly string[], io: Console): Promise<number> {
  let code = 0;
  const program = new Command(io.name)
    .description("A workflow for the Pi coding agent in which done means proven.")
    .version(packageVersions().belay, "-v, --version")
    .configureOutput({ writeOut: (text) => io.out(text.trimEnd()), writeErr: (text) => io.err(text.trimEnd()) })
    .showHelpAfterError(`Add --help to see the usage.`)
    .exitOverride();
  if (io.name === "belay") program.addHelpText("after", AGENT_HELP);

  for (const [name, entry] of Object.entries(COMMANDS) as [CommandName, CommandEntry][]) {
    const command = program
      .command(name)
      .summary(entry.summary)
      .description(`${entry.summary}. ${entry.details ?? ""}`.trim());
    if (entry.argument) command.argument(...entry.argument);
    for (const [flags, description, repeats] of entry.options ?? []) {
      if (repeats) command.option(flags, description, (value: string, earlier: string[] = []) => [...earlier, value]);
      else command.option(flags, description);
    }
    command.option("--json", "print one JSON document").action(async () => {
      const options = command.opts<Invocation["options"]>();
      const hired: Readers[] = [];
      const readers: Console["readers"] = async (...named) => {
        const { hireReaders } = await lazily(() => import("./reader-choice.ts"));
        hired[0] ??= await hireReaders(io, ...named);
        return hired[0];
      };
      const answer = await perform(name, entry, { words: command.args, options }, { ...io, readers })
        .catch((cause) => failure(errorText(cause)))
        .finally(() => hired[0]?.close());
      if (options.json) io.out(JSON.stringify(answer.json, null, 2));
      else if (answer.text) (answer.code === 2 && "error" in answer.json ? io.err : io.out)(printable(answer.text));
      code = answer.code;
    });
  }
  try {
    await program.parseAsync(entryOf(argv[0])?.freeText ? argv.map(asWords) : argv, {
      from: "user",
    });
    return code;
  } catch (cause) {
    if (!(cause instanceof CommanderError)) throw cause;
    if (cause.exitCode === 0) return 0;
    if (argv.includes("--json")) io.out(JSON.stringify(failure(cause.message).json, null, 2));
    return 2;
  }
}

function asWords(argument: string): string {
  return /^-[^=\s]*\s/.test(argument) ? ` ${argument}` : argument;
}

function failure(error: string): Answer {
  return { code: 2, text: error, json: { ok: false, error } };
}

async function perform(name: CommandName, entry: CommandEntry, invocation: Invocation, io: Console): Promise<Answer> {
  if (entry.human && inModelShell()) {
    const instead =
      name === "finish"
        ? "The agent calls belay_finish instead."
        : "Run it in your own terminal, or as /belay inside Pi.";
    return failure(`\`belay ${name}\` is for a person, and was refused in the agent's shell. ${instead}`);
  }
  const handlers: Record<string, Handler> = await lazily(() => import(`./${entry.file}.ts`));
  return (handlers[name] as Handler)(invocation, io);
}
