import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { roles } from "../../src/hosts/commands/roles.ts";
import { findProject } from "../../src/system/project.ts";
import { sandbox } from "../support/sandbox.ts";

const MODELS = ["a/big", "a/small", "b/small", "ollama/qwen:8b"];
const USER = "../home/.pi/agent/belay/settings.json";
const PROJECT = ".belay/settings.json";

beforeEach(() => {
  for (const name of ["PI_SESSION_ID", "BELAY_CHECK"]) vi.stubEnv(name, undefined);
});
afterEach(() => void vi.unstubAllEnvs());

async function desk(files: Record<string, string> = {}) {
  const box = await sandbox({ files, commit: false });
  const project = await findProject(box.dir, box.agentDir);
  const say = (words: string, options = {}, io = {}) =>
    roles({ words: words.split(" ").filter(Boolean), options }, {
      name: "belay",
      project: async () => project,
      actor: {},
      models: () => MODELS,
      ...io,
    } as never);
  return { box, say };
}

/** A person who picks the first label that starts with each answer, and then presses Escape. */
function person(...answers: string[]) {
  const choose = async ({ options }) => {
    const answer = answers.shift();
    return answer && Object.keys(options).find((key) => options[key].startsWith(answer));
  };
  return { actor: { dialog: { choose, input: async () => answers.shift() } } };
}

test.each([
  ["on", { enabled: true }],
  ["Worker ON", { worker: { enabled: true } }],
  ["critique always", { critique: "always" }],
  ["verifier big:high", { verifier: { model: "a/big", thinking: "high" } }],
  ["ged-explorer ollama/qwen:8b", { explorer: { model: "ollama/qwen:8b" } }],
])("`%s` is saved for the user", async (words, saved) => {
  const { box, say } = await desk();
  await say(words);
  expect(JSON.parse(box.read(USER))).toEqual({ roles: saved });
  expect(box.exists(PROJECT)).toBe(false);
});

test.each([
  ["tester on", {}, "The roles are explorer"],
  ["on now", {}, "Say on, off"],
  ["verifier", {}, "takes one word"],
  ["critique sometimes", {}, "one of off"],
  ["verifier small", {}, "a/small, b/small"],
  ["verifier small", { models: undefined }, "provider/id"],
  ["setup", { models: undefined }, "inside Pi"],
  ["setup", {}, "nobody is there"],
])("`%s` is refused and writes nothing", async (words, io, message) => {
  const { box, say } = await desk();
  await expect(say(words, {}, io)).rejects.toThrow(message);
  expect(box.exists(USER)).toBe(false);
});

test("the model's shell can look and cannot change", async () => {
  const { say } = await desk();
  vi.stubEnv("PI_SESSION_ID", "1");
  await expect(say("off")).rejects.toThrow("for a person");
  expect((await say("")).text).toMatch(/^worker +off +main +main +80 +1800 +\$5 +default$/m);
});

test("a file is edited in place, and an override is named", async () => {
  const source = '\uFEFF{\r\n  // Ours\r\n  "roles": {\r\n    "enabled": false\r\n  }\r\n}\r\n';
  const { box, say } = await desk({ [PROJECT]: source });
  expect((await say("on")).text).toMatch(/overridden: .* sets roles\.enabled/);
  await say("verifier default", { project: true });
  expect((await say("on", { project: true })).json).toMatchObject({ enabled: true, overridden: [] });
  expect(box.read(PROJECT)).toBe(source.replace("false", "true"));
});

test("a file that does not parse is left alone", async () => {
  const { box, say } = await desk({ [USER]: "{ roles" });
  await expect(say("on")).rejects.toThrow("not valid JSON");
  expect(box.read(USER)).toBe("{ roles");
});

test("setup saves a model, a level and fallbacks, and only when asked to", async () => {
  const { box, say } = await desk();
  const models = () => [...Array.from({ length: 30 }, (_, index) => `many/m${index}`), ...MODELS];
  const answers = ["verifier", "Search", "big", "a/big", "high", "many/m1", "low", "No more", "planner", "Switch"];
  expect(await say("setup", {}, { models, ...person(...answers) })).toMatchObject({ code: 1 });
  expect(box.exists(USER)).toBe(false);
  const { text } = await say("setup", {}, { models, ...person(...answers, "Save") });
  expect(JSON.parse(box.read(USER)).roles).toEqual({
    enabled: true,
    verifier: { enabled: true, model: "a/big", thinking: "high", fallback: ["many/m1:low"] },
    planner: { enabled: false },
  });
  expect(text).toContain("then many/m1:low");
});
