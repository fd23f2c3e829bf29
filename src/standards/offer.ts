/** Decides which kept rules the model lacks, and words them within a budget. */
import { digest } from "../system/digest.ts";
import { prompt } from "../system/prompts.ts";
import { bullets, listOf, shorten, tokensOf } from "../system/text/wording.ts";
import { appliesTo, isNamedIn, type Rule, scopeOf } from "./rule.ts";

export const RULE_TOKENS = 6_000;
const MAX_POINTERS = 30;
const DESCRIPTION_CHARS = 200;
const DESCRIBED = "described";

/** What the model has been told of one rule. */
export interface Told {
  path: string;
  scope: string;
  digest: string;
  /** It was taken back, because its file changed or is no longer kept. */
  revoked?: boolean;
}

export interface Occasion {
  /** What the messages that are still in the conversation told, oldest first. */
  told: readonly Told[];
  /** From the project's root. */
  touched?: readonly string[];
  /** The user's words. */
  words?: string;
}

export interface Offer {
  text: string;
  /** Only what this message tells, since compaction may drop the earlier ones and leave it. */
  told: Told[];
  leftOut: string[];
}

export function offerRules(all: readonly Rule[], occasion: Occasion): Offer | undefined {
  const { touched = [], words = "" } = occasion;
  const kept = all.filter(({ status, when, text }) => status === "kept" && when !== "never" && text !== "");
  const current = new Set(kept.flatMap((rule) => [keyOf(textOf(rule)), keyOf(descriptionOf(rule))]));
  const held = [...new Map(occasion.told.map((one) => [keyOf(one), one])).values()].filter(({ revoked }) => !revoked);
  const standing = held.filter((one) => current.has(keyOf(one)));
  const told: Told[] = held.filter((one) => !current.has(keyOf(one))).map((one) => ({ ...one, revoked: true }));
  const stale = new Set(told.map(pathOf));
  const outdated = new Set(told.filter(({ scope }) => scope !== DESCRIBED).map(pathOf));
  const has = new Set(standing.map(keyOf));
  const note = (one: Told): boolean => !has.has(keyOf(one)) && has.add(keyOf(one)) && told.push(one) > 0;
  const byText = Map.groupBy(standing, ({ digest }) => digest);

  const isDue = (rule: Rule): boolean =>
    rule.when === "always" ||
    outdated.has(rule.path) ||
    touched.some((path) => appliesTo(rule, path)) ||
    (rule.when !== "files" && isNamedIn(rule, words));
  const blocks: string[] = [];
  const leftOut: Rule[] = [];
  let room = RULE_TOKENS;
  for (const rule of kept.toSorted((a, b) => Number(b.when === "always") - Number(a.when === "always"))) {
    const one = textOf(rule);
    if (has.has(keyOf(one)) || !isDue(rule)) continue;
    const twins = byText.get(one.digest) ?? [];
    if (twins.some(({ scope }) => scope === "always" || scope === one.scope)) continue;
    note(one);
    byText.set(one.digest, [...twins.slice(0, 20), one]);
    const block = blockOf(rule, twins[0] ? `The same text as ${twins[0].path}.` : rule.text);
    if (tokensOf(block) > room) leftOut.push(rule);
    else {
      room -= tokensOf(block);
      blocks.push(block);
    }
  }
  const described = kept.filter(
    (rule) => rule.description && !rule.via && !has.has(keyOf(textOf(rule))) && note(descriptionOf(rule)),
  );
  if (told.length === 0) return undefined;

  const pointers = (rules: Rule[], say: (rule: Rule) => string): string =>
    bullets(
      rules.map((rule) => `${rule.path}: ${shorten(say(rule), DESCRIPTION_CHARS)}`),
      MAX_POINTERS,
    ) + (rules.length > MAX_POINTERS ? "; `belay standards` lists them" : "");
  const byTouch = touched.length > 0 && told.every(({ scope }) => scope.startsWith("for "));
  const text = [
    prompt(byTouch ? "standards/touched" : "standards/opening"),
    stale.size > 0 && prompt("standards/stale", { paths: listOf([...stale], MAX_POINTERS) }),
    ...blocks,
    leftOut.length > 0 && prompt("standards/left-out", { rules: pointers(leftOut, scopeOf) }),
    described.length > 0 &&
      prompt("standards/choice", { rules: pointers(described, (rule) => rule.description ?? "") }),
  ];
  return { text: text.filter(Boolean).join("\n\n"), told, leftOut: leftOut.map(pathOf) };
}

/** A rule's own text cannot end its block. */
export function blockOf(rule: Rule, text: string = rule.text): string {
  const applies = rule.when === "always" || rule.when === "files" ? scopeOf(rule) : "to this request";
  const body = text.replace(/<(?=\/rule\s*>)/gi, "<\\");
  return `<rule file=${JSON.stringify(rule.path)} applies=${JSON.stringify(applies)}>\n${body}\n</rule>`;
}

const digests = new WeakMap<Rule, string>();

function textOf(rule: Rule): Told {
  const known = digests.get(rule) ?? digest(rule.text);
  digests.set(rule, known);
  return { path: rule.path, scope: scopeOf(rule), digest: known };
}

function descriptionOf({ path, description = "" }: Rule): Told {
  return { path, scope: DESCRIBED, digest: description && digest(`${DESCRIBED} ${description}`) };
}

function keyOf({ path, scope, digest }: Told): string {
  return `${path}\0${scope}\0${digest}`;
}

function pathOf({ path }: { path: string }): string {
  return path;
}
