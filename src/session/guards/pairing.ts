/** What holds the model back while the user pairs with it or only wants to talk. */
import { isOwnFile } from "../../proof/snapshot/own-files.ts";
import { locate } from "../../scope/locate.ts";
import type { Dialog } from "../../system/dialog.ts";
import type { Project } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import { shorten } from "../../system/text/wording.ts";
import type { Call } from "./admit-call.ts";
import { judgeCommand } from "./judge-command.ts";

export interface Pairing {
  discussing: boolean;
  pairing: boolean;
  /** The user has confirmed the model's account of the project, in this conversation. */
  confirmed: boolean;
  /** That account: what the model has said since pairing began. */
  echo: string;
}

/** `waits` is set when only a person's answer is missing. */
export type Held = { reason: string; waits?: string } | { change?: Partial<Pairing>; reason?: undefined };

export const MEMORY_HELD =
  "Not written: here memory changes only with the user's consent. Offer the text in your reply.";

/** Empty when the model works as usual. */
export function guidanceFor({ discussing, pairing, confirmed }: Omit<Pairing, "echo">): string {
  const pair = pairing
    ? [
        prompt("session/briefing/pair"),
        prompt(confirmed ? "session/briefing/pair-confirmed" : "session/briefing/pair-echo"),
      ]
    : [];
  return [...pair, ...(discussing ? [prompt("session/workflows/discuss")] : [])].join("\n\n");
}

const YES =
  /\b(?:y|yes|yep|yeah|sure|ok|okay|correct|right|exactly|confirm(?:ed)?|lgtm|good|ahead|proceed|spot on|go on)\b/;
const AFFIRMING = new Set(
  `y yes yep yeah sure ok okay correct right exactly confirm confirmed lgtm good ahead proceed spot on go that that's thats is
  it it's you you're are all looks sounds to me i please and do thanks got understanding your`.split(/\s+/),
);
const HEDGE =
  /\b(?:but|except|however|although|though|not|no|wrong|wait|stop|hold|before|first|actually|think)\b|n't|\?/;

/** A first sentence that is nothing but a yes. A yes with a "but" is a correction, which the model must say back. */
export function isAffirmation(reply: string): boolean {
  const text = reply.trim().replaceAll("’", "'").slice(0, 500).toLowerCase();
  const [opening = ""] = text.split(/[.!;:\n]|\s[-–—]\s/, 1);
  const words = opening.match(/[\p{L}\p{N}']+/gu) ?? [];
  return YES.test(opening) && words.every((word) => AFFIRMING.has(word)) && !HEDGE.test(text);
}

/** A greeting or a bare question is no account of the project. */
export function isAccount(reply: string): boolean {
  const statements = reply.replace(/\[YOUR TURN\]/gi, "").split(/(?<=[.!?\n])\s/);
  return statements.some(
    (sentence) => !sentence.trim().endsWith("?") && (sentence.split(/\s+/).length >= 4 || sentence.length > 30),
  );
}

export async function holdCall(
  project: Project,
  pairingState: Pairing,
  call: Call,
  dialog: Dialog | undefined,
): Promise<Held> {
  if (call.kind === "unknown" || (!pairingState.discussing && !pairingState.pairing)) return {};
  const target = call.kind === "write" ? locate(project, call.path) : undefined;
  if (call.kind === "shell" && judgeCommand(project, call.command, call.cwd).kind === "read") return {};
  if (call.kind === "workflow" && call.tool === "belay_verify") return {};
  const deed =
    call.kind === "shell"
      ? `run \`${shorten(call.command, 400)}\``
      : call.kind === "write"
        ? `change ${target?.kind === "project" ? target.path : call.path}`
        : `call ${call.tool}`;

  const ownFile = target?.kind === "project" && isOwnFile(target.path);
  if (
    ownFile ||
    (call.kind === "shell" && pairingState.confirmed && !pairingState.discussing && call.command.includes(".belay"))
  ) {
    const body = call.kind === "write" ? shorten(call.text?.() ?? "", 2_000) : undefined;
    const answer = await dialog?.choose({ title: `Let the agent ${deed}?`, body, options: { yes: "Yes", no: "No" } });
    return answer === "yes" ? {} : { reason: MEMORY_HELD };
  }
  if (pairingState.discussing) {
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
  return pairingState.confirmed ? {} : confirmEcho(pairingState.echo, deed, dialog);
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
    reason: prompt("session/guards/pair-held"),
    waits:
      "no edit is made until you confirm the agent's account of the project. Answer in a new message, for example `belay -c -p yes`.",
  };
}
