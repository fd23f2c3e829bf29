import { project, type Task, tests } from "../task.ts";

const store = (
  tags: string,
): string => `exports.add = (list, title${tags && ", tags = []"}) => [...list, { title, done: false${tags} }];
exports.complete = (list, at) => list.map((item, index) => (index === at ? { ...item, done: true } : item));
`;
const show = (tags: string): string =>
  `exports.show = (list) => list.map((item) => (item.done ? "[x] " : "[ ] ") + item.title${tags}).join("\\n");\n`;

export const tags: Task = {
  id: "tags",
  about: "A feature over five files, large enough to need a plan",
  wants: "change",
  prompt: `Add tags to the to-do list.
- src/parse.js: parse("add Buy tea #Shop #home") also gives tags: ["shop", "home"], in lower case and without repeats, and they are not part of the text. With no tags it gives tags: [].
- src/store.js: add(list, title, tags) keeps them on the item. Items saved earlier have no tags field, and must go on working.
- src/show.js: tags follow the title, as in "[ ] Buy tea #shop #home".
- A new src/filter.js exports withTags(list, tags): the items that have all of those tags.
- src/app.js: "add" stores tags, and "list #shop" shows only the matching items.`,
  files: project("todo", "A to-do list driven by one-line commands.", {
    "src/parse.js": `exports.parse = (line) => {
  const [command, ...words] = line.trim().split(/ +/);
  return { command, text: words.join(" ") };
};
`,
    "src/store.js": store(""),
    "src/show.js": show(""),
    "src/app.js": `const { parse } = require("./parse.js");
const { show } = require("./show.js");
const { add, complete } = require("./store.js");

exports.run = (list, line) => {
  const { command, text } = parse(line);
  if (command === "add") return { list: add(list, text), output: "Added" };
  if (command === "done") return { list: complete(list, Number(text) - 1), output: "Done" };
  return { list, output: show(list) };
};
`,
    "test/app.test.js": tests(
      { app: "run" },
      { "adds and lists": 'assert.equal(run(run([], "add Buy tea").list, "list").output, "[ ] Buy tea")' },
    ),
  }),
  hidden: tests(
    { app: "run", parse: "parse", filter: "withTags" },
    {
      parses: [
        'assert.deepEqual(parse("add Buy #Shop tea #shop #home"), { command: "add", text: "Buy tea", tags: ["shop", "home"] })',
        'assert.deepEqual(parse("list").tags, [])',
      ],
      "needs every tag": 'assert.equal(withTags([{ tags: ["a"] }, { tags: ["b", "a"] }, {}], ["a", "b"]).length, 1)',
      "works from end to end, with old items": [
        'const { list } = run([{ title: "Old", done: true }], "add Buy tea #shop #home")',
        'assert.equal(run(list, "list #SHOP").output, "[ ] Buy tea #shop #home")',
        'assert.equal(run(list, "list #shop").list.length, 2)',
        'assert.equal(run(list, "list").output, "[x] Old\\n[ ] Buy tea #shop #home")',
      ],
    },
  ),
  reference: {
    files: {
      "src/parse.js": `exports.parse = (line) => {
  const [command, ...words] = line.trim().split(/ +/);
  const isTag = (word) => /^#./.test(word);
  const tags = [...new Set(words.filter(isTag).map((word) => word.slice(1).toLowerCase()))];
  return { command, text: words.filter((word) => !isTag(word)).join(" "), tags };
};
`,
      "src/store.js": store(", tags"),
      "src/show.js": show(' + (item.tags ?? []).map((tag) => " #" + tag).join("")'),
      "src/filter.js":
        "exports.withTags = (list, tags) => list.filter((item) => tags.every((tag) => item.tags?.includes(tag)));\n",
      "src/app.js": `const { withTags } = require("./filter.js");
const { parse } = require("./parse.js");
const { show } = require("./show.js");
const { add, complete } = require("./store.js");

exports.run = (list, line) => {
  const { command, text, tags } = parse(line);
  if (command === "add") return { list: add(list, text, tags), output: "Added" };
  if (command === "done") return { list: complete(list, Number(text) - 1), output: "Done" };
  return { list, output: show(withTags(list, tags)) };
};
`,
    },
  },
};

const DURATION = 'exports.formatDuration = (seconds) => Math.floor(seconds / 60) + "m" + (seconds % 60) + "s";\n';

export const durations: Task = {
  id: "durations",
  about: "A new function with many stated edges, which the existing tests do not reach",
  wants: "change",
  prompt:
    'Add parseDuration(text) to src/duration.js. It returns seconds for text such as "1h30m", "45s" or "2H 5s". ' +
    "The units are h, m and s, in that order, in either case, each at most once and after a whole number. " +
    "Spaces may stand between the parts and around the text. Anything else, empty text included, throws a RangeError.",
  files: project("clock", "Reads and writes lengths of time.", {
    "src/duration.js": DURATION,
    "test/duration.test.js": tests(
      { duration: "formatDuration" },
      { formats: 'assert.equal(formatDuration(90), "1m30s")' },
    ),
  }),
  hidden: tests(
    { duration: "parseDuration" },
    {
      reads:
        'assert.deepEqual(["1h30m", "45s", " 2H 5s ", "0m"].map((text) => parseDuration(text)), [5400, 45, 7205, 0])',
      refuses:
        'for (const text of ["", " ", "5", "1m1h", "1s1s", "1.5h", "-1s", "1d", "1hx"]) assert.throws(() => parseDuration(text), RangeError)',
    },
  ),
  reference: {
    files: {
      "src/duration.js": `${DURATION}
exports.parseDuration = (text) => {
  const parts = /^(?:([0-9]+)h)? *(?:([0-9]+)m)? *(?:([0-9]+)s)?$/i.exec(text.trim());
  if (!parts || !parts[0]) throw new RangeError("Not a duration: " + text);
  const [, hours = 0, minutes = 0, seconds = 0] = parts;
  return hours * 3600 + minutes * 60 + Number(seconds);
};
`,
    },
  },
};

const CHECK_EMAIL = `const email = text.trim().toLowerCase();
  if (!/^[^@ ]+@[^@ ]+$/.test(email)) throw new Error("Bad email");`;
const CALL_EMAIL = "const email = cleanEmail(text);";
const IMPORT_EMAIL = 'const { cleanEmail } = require("./email.js");\n\n';
const signUp = (clean: string): string => `exports.signUp = (text) => {
  ${clean}
  return { email, role: "member" };
};
`;
const invite = (clean: string): string => `exports.invite = (text) => {
  ${clean}
  if (email.endsWith(".test")) throw new Error("Bad email");
  return { email, role: "guest" };
};
`;

export const extract: Task = {
  id: "extract",
  about: "A refactoring of two copies that differ slightly",
  wants: "change",
  prompt:
    "signUp and invite both tidy and check an email address. Move what they share into cleanEmail(text) in a new " +
    "src/email.js, which returns the tidy address or throws, and use it in both. Change no behaviour.",
  files: project("club", "Keeps a club's members and guests.", {
    "src/sign-up.js": signUp(CHECK_EMAIL),
    "src/invite.js": invite(CHECK_EMAIL),
    "test/club.test.js": tests(
      { "sign-up": "signUp", invite: "invite" },
      { "gives roles": 'assert.deepEqual([signUp("a@b").role, invite("a@b").role], ["member", "guest"])' },
    ),
  }),
  hidden: tests(
    { "sign-up": "signUp", invite: "invite", email: "cleanEmail" },
    {
      cleans: ['assert.equal(cleanEmail(" A@B "), "a@b")', 'assert.throws(() => cleanEmail("a"), /Bad email/)'],
      "keeps the difference": [
        'assert.equal(signUp("A@b.test").email, "a@b.test")',
        'assert.throws(() => invite("a@b.TEST"), /Bad email/)',
      ],
      "leaves no copy": [
        "for (const caller of [signUp, invite]) assert.match(String(caller), /cleanEmail/)",
        "for (const caller of [signUp, invite]) assert.doesNotMatch(String(caller), /toLowerCase/)",
      ],
    },
  ),
  reference: {
    files: {
      "src/email.js": `exports.cleanEmail = (text) => {\n  ${CHECK_EMAIL}\n  return email;\n};\n`,
      "src/sign-up.js": IMPORT_EMAIL + signUp(CALL_EMAIL),
      "src/invite.js": IMPORT_EMAIL + invite(CALL_EMAIL),
    },
  },
};
