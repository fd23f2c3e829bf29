/** Checklists of tasks under headings, as spec-kit and OpenSpec write them. */

import { withoutFences } from "../system/text/fences.ts";
import { itemsOf, sectionsOf } from "./outline.ts";
import type { Step } from "./pieces.ts";

export interface Task {
  id: string;
  text: string;
  done: boolean;
}

const TASK = /^\[(.?)\](?!\()\s*(?:\**([a-z]?\d+(?:\.\d+)*[a-z]?)\b[*.:)]*\s+)?(\S.*)/i;

export function tasksOf(body: string): Task[] {
  return itemsOf(withoutFences(body)).flatMap((item) => {
    const [, mark = "", id = "", text] = TASK.exec(item) ?? [];
    return text ? [{ id, text: text.replace(/^\[P\]\s*/, ""), done: /x/i.test(mark) }] : [];
  });
}

/**
 * A group is one step, and its open tasks are that step's criteria. A task alone is often too small to pass the checks:
 * one writes the failing test that the next satisfies.
 */
export function phasesOf(text: string): { steps: Step[]; notes: string[] } {
  const sections = sectionsOf(text);
  const level = sections.some((section) => section.level === 2) ? 2 : 6;
  const groups: { title: string; tasks: Task[] }[] = [];
  for (const section of sections) {
    if (section.level <= level) groups.push({ title: section.title || "Tasks", tasks: [] });
    for (const task of tasksOf(section.body)) groups.at(-1)?.tasks.push(task);
  }
  const filled = groups.filter(({ tasks }) => tasks.length > 0);
  const steps = filled.map(({ title, tasks }, index) => ({
    id: `S${index + 1}`,
    title: title.replace(/^(?:phase\s+[\d.]+\s*[:–—-]|\d+[.)])\s*(?=\S)/i, ""),
    done: tasks.every(({ done }) => done),
    criteria: tasks.filter(({ done }) => !done).map(({ id, text }) => ({ id: /^\d/.test(id) ? `T${id}` : id, text })),
    dependsOn: [],
    skills: [],
  }));
  const done = filled.flatMap(({ tasks }, index) => (steps[index]?.done ? [] : tasks.filter((task) => task.done)));
  return { steps, notes: done.map(({ id, text }) => doneNote(id, text)) };
}

export function doneNote(id: string, text: string): string {
  return `Marked done before the import, and not proven: ${`${id} ${text}`.trim()}`;
}
