/** What holds the model back while the user pairs with it or only wants to talk. */
import { isOwnFile } from "../proof/own-files.ts";
import { locate } from "../scope/locate.ts";
import type { Dialog } from "../system/dialog.ts";
import type { Project } from "../system/project.ts";
import { prompt } from "../system/prompts.ts";
import { shorten } from "../system/wording.ts";
import { type Call, judgeCommand } from "./gate.ts";

export interface Manner {
  discussing: boolean;
  pairing: boolean;
  /** The user has confirmed the model's account of the project, in this conversation. */
  confirmed: boolean;
  /** That account: what the model has said since pairing began. */
  echo: string;
}

/** `waits` is set when only a person's answer is missing. */
export type Held = { reason: string; waits?: string } | { change?: Partial<Manner>; reason?: undefined };

/** Empty when the model works as usual. */
export function guidanceFor({ discussing, pairing, confirmed }: Manner): string {
  const pair = pairing ? [prompt("pair"), prompt(confirmed ? "pair-confirmed" : "pair-echo")] : [];
  return [...pair, ...(discussing ? [prompt("discuss")] : [])].join("\n\n");
}

const YES =
  /^\W*(?:y|yes|yep|yeah|ok|okay|correct|right|exactly|confirm(?:ed)?|lgtm|go (?:ahead|on)|proceed|spot on|(?:that'?s|that is|you are|you'?re|all|looks|sounds) (?:right|correct|good))(?=$|[.,!:;]|\s+(?:[-–—]|go|please|that|it|do|you))/i;

/** A plain yes. A yes with a "but" is a correction, which the model must say back. */
export function isAffirmation(reply: string): boolean {
  const opening = reply.trim().replaceAll("’", "'").slice(0, 300);
  return (
    YES.test(opening) && !/\b(?:but|except|however|although|though|not|no|wrong|wait|actually)\b|n't|\?/i.test(opening)
  );
}

export async function holdCall(
  project: Project,
  manner: Manner,
  call: Call,
  dialog: Dialog | undefined,
): Promise<Held> {
  if (call.kind === "unknown" || (!manner.discussing && !manner.pairing)) return {};
  const target = call.kind === "write" ? locate(project, call.path) : undefined;
  if (call.kind === "shell" && judgeCommand(project, call.command, call.cwd).kind === "read") return {};
  if (call.kind === "workflow" && (call.tool === "belay_verify" || !manner.discussing)) return {};
  const deed =
    call.kind === "shell"
      ? `run \`${shorten(call.command, 400)}\``
      : call.kind === "write"
        ? `change ${target?.kind === "project" ? target.path : call.path}`
        : `call ${call.tool}`;

  if (target?.kind === "project" && isOwnFile(target.path)) {
    const answer = await dialog?.choose({ title: `Let the agent ${deed}?`, options: { yes: "Yes", no: "No" } });
    return answer === "yes"
      ? {}
      : { reason: `Not written: here memory changes only with the user's consent. Offer the text in your reply.` };
  }
  if (manner.discussing) {
    const answer = await dialog?.choose({
      title: `This is a discussion, and the agent wants to ${deed}.`,
      options: { no: "Deny, and keep discussing", once: "Allow once", end: "Allow, and end the discussion" },
    });
    if (answer === "once") return {};
    if (answer === "end") return { change: { discussing: false } };
    return {
      reason:
        "Not done: this is a discussion, so only read and talk. Say what you would change; the user ends it with `/discuss off`.",
    };
  }
  return manner.confirmed ? {} : confirmEcho(manner.echo, deed, dialog);
}

async function confirmEcho(echo: string, deed: string, dialog: Dialog | undefined): Promise<Held> {
  const answer =
    echo &&
    (await dialog?.choose({
      title: "Has the agent understood the project?",
      body: `${shorten(echo, 1_500)}\n\nIt now wants to ${deed}.`,
      options: { yes: "Yes, it may edit", no: "No, not yet" },
    }));
  if (answer === "yes") return { change: { confirmed: true } };
  return {
    reason: prompt("pair-held"),
    waits:
      "no edit is made until you confirm the agent's account of the project. Answer in a new message, for example `belay -c -p yes`.",
  };
}
