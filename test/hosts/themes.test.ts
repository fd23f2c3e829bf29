import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Errors } from "typebox/value";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../support/environment.ts";

const NAMES = ["amp-dark", "amp-gruvbox-dark-hard", "amp-light", "midnight"];
const json = (path) => JSON.parse(readFileSync(join(PACKAGE_ROOT, path), "utf8"));

/** As WCAG 2 defines it. */
function contrast(...colours) {
  const [dark, light] = colours
    .map((hex) => hex.match(/\w\w/g).map((pair) => Number.parseInt(pair, 16) / 255))
    .map((rgb) => rgb.map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)))
    .map(([red, green, blue]) => 0.2126 * red + 0.7152 * green + 0.0722 * blue)
    .sort((a, b) => a - b);
  return (light + 0.05) / (dark + 0.05);
}

test("the package ships four themes and the settings' schema", () => {
  expect(readdirSync(join(PACKAGE_ROOT, "themes")).sort()).toEqual(NAMES.map((name) => `${name}.json`));
  expect(json("package.json")).toMatchObject({
    files: expect.arrayContaining(["themes", "settings.schema.json"]),
    pi: { themes: ["./themes"] },
  });
});

test.each(NAMES)("%s is valid for Pi", (name) => {
  const schema = json("node_modules/@earendil-works/pi-coding-agent/schemas/theme.schema.json");
  const theme = json(`themes/${name}.json`);
  expect([theme.name, ...Errors(schema, theme)]).toEqual([name]);
  expect([...Errors(schema, { ...theme, colors: {} })]).not.toEqual([]);
});

test.each(NAMES)("%s is readable on its page, its panels and a plain terminal", (name) => {
  const { vars, colors, appearance } = json(`themes/${name}.json`);
  const hex = (token) => vars[colors[token] || "page"];
  const panels = ["userMessageBg", "customMessageBg", "toolPendingBg", "toolSuccessBg", "toolErrorBg"];
  const grounds = [vars.page, appearance === "dark" ? "#000000" : "#ffffff"];
  const isLine = (token) => /^border(Muted)?$|CodeBlockBorder|mdHr|thinkingOff/.test(token);
  const pairs = [
    ...Object.keys(colors)
      .filter((token) => !/Bg$|scrollbarTrack/.test(token))
      .flatMap((token) =>
        isLine(token)
          ? grounds.map((on) => [token, on, 3])
          : [...grounds, ...panels.map(hex)].map((on) => [token, on, 4.5]),
      ),
    ...["text", "accent", "muted"].map((token) => [token, hex("selectedBg"), 4.5]),
    ["searchMatchText", hex("searchMatchBg"), 4.5],
  ];
  expect(contrast("#000000", "#ffffff")).toBeCloseTo(21);
  expect(pairs.filter(([token, on, least]) => contrast(hex(token), on) < least)).toEqual([]);
});
