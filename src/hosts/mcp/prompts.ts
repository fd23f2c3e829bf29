/** The workflows, as prompts. Getting one changes nothing, since some clients fetch them all at start. */
import type { GetPromptResult, Prompt } from "@modelcontextprotocol/sdk/types.js";
import { guidanceFor } from "../../session/guards/pairing.ts";
import { JOBS, type Job } from "../../session/workflows/names.ts";
import { promptFor } from "../../session/workflows/prompts.ts";
import type { Project } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";

const DESCRIPTIONS = {
  ...JOBS,
  discuss: "Explore, learn or get unstuck, with no edits",
  pair: "Pair in this conversation: you drive, and the agent navigates",
};

export type PromptName = keyof typeof DESCRIPTIONS;

export const PROMPTS: Prompt[] = Object.entries(DESCRIPTIONS).map(([name, description]) => ({
  name,
  description,
  arguments: [{ name: "text", description: "The task, or anything to add", required: false }],
}));

export function isPromptName(name: string): name is PromptName {
  return Object.hasOwn(DESCRIPTIONS, name);
}

export async function getPrompt(project: Project, name: PromptName, words: string): Promise<GetPromptResult> {
  const text = name === "discuss" || name === "pair" ? pairingText(name, words) : await jobText(project, name, words);
  return { description: DESCRIPTIONS[name], messages: [{ role: "user", content: { type: "text", text } }] };
}

function pairingText(name: "discuss" | "pair", words: string): string {
  if (/^(?:off|end|stop|done)$/i.test(words)) return prompt("session/briefing/drive");
  const guidance = guidanceFor({
    discussing: name === "discuss",
    pairing: name === "pair",
    confirmed: false,
  });
  return `${guidance.replace("with `/discuss off`", "by saying so")}\n\n${words}`.trim();
}

async function jobText(project: Project, job: Job, words: string): Promise<string> {
  const { task, report } = await promptFor(project, job, { words, cwd: project.root, person: { kind: "person" } });
  return [task, report && `Tell the user: ${report}`].filter(Boolean).join("\n\n");
}
