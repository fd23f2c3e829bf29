/** Writes one entry. Nothing in its words can pass for another entry, a field or the end of this one. */

import { fenceAfter } from "../system/text/fences.ts";
import { codeBlock } from "../system/text/markdown.ts";
import { plainText } from "../system/text/plain-text.ts";

export interface Excerpt {
  path: string;
  lines: string;
  text: string;
}

export interface Draft {
  id: string;
  type: string;
  title: string;
  task?: string | undefined;
  at: string;
  dependsOn: readonly string[];
  supersedes: readonly string[];
  body: string;
  evidence: readonly Excerpt[];
  /**
   * Git's union merge writes only once any last lines that two added entries share, and any run of four. So each entry
   * has a line of its own near its start and at its end.
   */
  key: string;
}

export function renderEntry({ id, type, title, task, at, dependsOn, supersedes, body, evidence, key }: Draft): string {
  const heading =
    type === "INBOX"
      ? `### [${id}] - ${asTitle(title)} - Status: Open`
      : `### [${id}] - [${type}] - ${asTitle(title)}${task ? ` - Task: ${task}` : ""}`;
  const fields = [
    `**Timestamp:** ${at} <!-- ${key} -->`,
    dependsOn.length > 0 && `**Depends On:** ${dependsOn.join(", ")}`,
    supersedes.length > 0 && `**Supersedes:** ${supersedes.join(", ")}`,
  ];
  const excerpts = evidence.map(
    ({ path, lines, text }) =>
      `**Evidence:** \`${path}:${lines}\`\n\n${codeBlock(withoutEnds(plainText(text)), "text")}`,
  );
  return [heading, fields.filter(Boolean).join("\n"), asBody(body), ...excerpts, `<!-- end ${key} -->`]
    .filter(Boolean)
    .join("\n\n");
}

function asTitle(title: string): string {
  return plainText(title.replace(/[\s\0]+/g, " "))
    .trim()
    .replace(/~~|\*\*|<(?=!--)/g, (run) => run.replace(/./g, "\\$&"))
    .replace(/(?:^|\s)[-–—]\s+(?=task:|status:|superseded)/gi, ", ")
    .replace(/([([])(?=superseded)/gi, "$1 ");
}

function withoutEnds(text: string): string {
  return text.replace(/^(\uFEFF? *<!-- )end /gm, "$1 end ");
}

/** Headings go below the entry's own, and a fence that was left open is closed. */
function asBody(body: string): string {
  let fence: string | undefined;
  const lines = withoutEnds(
    plainText(body)
      .replaceAll("\uFEFF", "")
      .replace(/^\s*\n|\s+$/g, ""),
  )
    .split("\n")
    .map((line) => {
      fence = fenceAfter(fence, line.replace(/^ {0,3}/, ""));
      if (fence) return line;
      if (/^ {0,3}(?:#+[\s*~]*\[?[\s*~]*LO(?:G|OP)|<!--|<{7}|>{7})/i.test(line)) return `\\${line.trimStart()}`;
      return line.replace(/^ {0,3}#{1,3}(?=\s|\[)/, "####");
    });
  return [...lines, ...(fence ? [fence] : [])].join("\n");
}
