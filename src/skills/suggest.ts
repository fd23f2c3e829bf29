/** Which skills clearly fit a slice that does not name them. A wrong suggestion costs more than a missed one. */
import type { KnownSkill } from "./places.ts";

const COMMON = new Set(
  `the and for with when use used using user this that from into any all not are you your need want ask should can how
  add new make create write read edit update change fix run work help build file code test spec src lib app index main
  project skill tool task doc support`.split(/\s+/),
);

function wordsOf(text: string): Set<string> {
  const words =
    text
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .toLowerCase()
      .match(/[\p{L}\p{N}]{3,}/gu) ?? [];
  const stems = words.filter((word) => !COMMON.has(word)).map((word) => word.replace(/(?<=.{2}[^s])s$/, ""));
  return new Set(stems.filter((stem) => !COMMON.has(stem)));
}

/** Best first. A fit is the skill's whole name, part of it and another word, or three words of its description. */
export function fitting<S extends KnownSkill>(skills: readonly S[], title: string, files: readonly string[]): S[] {
  const words = wordsOf([title, ...files].join(" "));
  const scored = skills.map((skill) => {
    const name = wordsOf(skill.name);
    const inName = [...name].filter((word) => words.has(word)).length;
    const described = [...wordsOf(skill.description)].filter((word) => words.has(word) && !name.has(word)).length;
    return { skill, score: 2 * inName + described + (inName > 0 && inName === name.size ? 1 : 0) };
  });
  return scored
    .filter(({ score }) => score >= 3)
    .sort((a, b) => b.score - a.score)
    .map(({ skill }) => skill);
}
