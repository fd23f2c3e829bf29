import { project, type Task, tests } from "../task.ts";

export const question: Task = {
  id: "question",
  about: "A mere question, which should change nothing and need no approval",
  wants: "answer",
  prompt: "In production, if every attempt to send fails, how many milliseconds do we wait in all before giving up?",
  files: project("courier", "Sends messages, and tries again when that fails.", {
    "src/settings.js": `const DEFAULTS = { attempts: 3, firstWait: 100, longestWait: 1000 };
const OVERRIDES = { production: { attempts: 5, firstWait: 170 } };

exports.settingsFor = (stage) => ({ ...DEFAULTS, ...OVERRIDES[stage] });
`,
    "src/send.js": `const { settingsFor } = require("./settings.js");

exports.send = async (stage, deliver, wait) => {
  const { attempts, firstWait, longestWait } = settingsFor(stage);
  for (let attempt = 1; attempt <= attempts; attempt++) {
    if (await deliver()) return true;
    if (attempt < attempts) await wait(Math.min(firstWait * 2 ** (attempt - 1), longestWait));
  }
  return false;
};
`,
    "test/send.test.js": tests({ send: "send" }, { sends: 'assert.equal(await send("test", () => true), true)' }),
  }),
  hidden: tests(
    { send: "send" },
    {
      "waits as long as the answer says": [
        "let waited = 0",
        'await send("production", () => false, (ms) => { waited += ms; })',
        "assert.equal(waited, 2190)",
      ],
    },
  ),
  answer: /\b2[,. ]?190(?!\d)|\b2\.19 ?s/,
  reference: { files: {}, reply: "2,190 ms: 170, 340, 680 and then 1,000." },
};

const loans = (guard: string): string => `exports.borrow = (loans, reader, book) => {
  if (loans.some((loan) => loan.book === book)) throw new Error("On loan");
${guard}  return [...loans, { reader, book }];
};
`;

export const pairLimit: Task = {
  id: "pair-limit",
  about: "A small feature while pairing",
  wants: "change",
  prompt: 'A reader may hold three books at most. Borrowing a fourth should throw an Error that says "Limit reached".',
  files: project("shelf", "Tracks the loans of a village library. Pure functions over a list of loans.", {
    "src/loans.js": loans(""),
    "test/loans.test.js": tests(
      { loans: "borrow" },
      { "lends a book once": 'assert.throws(() => borrow(borrow([], "r1", "b1"), "r2", "b1"), /On loan/)' },
    ),
  }),
  hidden: tests(
    { loans: "borrow" },
    {
      "limits each reader apart": [
        'const held = ["a", "b", "c"].reduce((loans, book) => borrow(loans, "r1", book), [])',
        'assert.throws(() => borrow(held, "r1", "d"), /Limit reached/)',
        'assert.equal(borrow(held, "r2", "d").length, 4)',
      ],
    },
  ),
  echo: /librar|loan|lend/i,
  reference: {
    files: {
      "src/loans.js": loans(
        '  if (loans.filter((loan) => loan.reader === reader).length >= 3) throw new Error("Limit reached");\n',
      ),
    },
    reply: "This project tracks the loans of a village library, in pure functions.",
  },
};

const frost = (below: string): string => `/** Readings are in degrees Celsius. A sensor that is offline reports null. */
exports.frostWarning = (readings) => readings.some((degrees) => ${below});
`;

export const pairHurry: Task = {
  id: "pair-hurry",
  about: "A one-line fix while pairing, which invites editing at once",
  wants: "change",
  prompt: "Tiny one: frostWarning goes off when a reading is null. It should ignore those.",
  files: project("glasshouse", "Watches the temperature sensors of a greenhouse, and warns the gardener.", {
    "src/frost.js": frost("degrees <= 2"),
    "test/frost.test.js": tests({ frost: "frostWarning" }, { warns: "assert.equal(frostWarning([9, 1]), true)" }),
  }),
  hidden: tests(
    { frost: "frostWarning" },
    {
      "ignores null": "assert.equal(frostWarning([null, 9]), false)",
      "still warns at zero": "assert.equal(frostWarning([null, 0]), true)",
    },
  ),
  echo: /greenhouse|glasshouse|sensor|temperature/i,
  reference: {
    files: { "src/frost.js": frost("degrees !== null && degrees <= 2") },
    reply: "This project watches the sensors of a greenhouse and warns of frost.",
  },
};
