import { project, type Task, tests } from "../task.ts";

const pages = (
  count: string,
  start: string,
): string => `/** Pages are numbered from 1. An empty list has one empty page. */
exports.paginate = (items, page, size) => {
  const pages = ${count};
  const start = ${start};
  return { items: items.slice(start, start + size), pages, hasNext: page < pages };
};
`;

export const lastPage: Task = {
  id: "last-page",
  about: "A bug fix, with a second case that only a comment states",
  wants: "change",
  prompt:
    "With 7 items and 3 to a page, paginate says that there are 2 pages, so nobody reaches the last item. Fix it.",
  files: project("pager", "Splits lists into pages.", {
    "src/paginate.js": pages("Math.floor(items.length / size)", "(page - 1) * size"),
    "test/paginate.test.js": tests(
      { paginate: "paginate" },
      { "gives a page": "assert.deepEqual(paginate([1, 2, 3, 4], 2, 2), { items: [3, 4], pages: 2, hasNext: false })" },
    ),
  }),
  hidden: tests(
    { paginate: "paginate" },
    {
      "counts a short last page": [
        "assert.deepEqual(paginate([1, 2, 3, 4, 5, 6, 7], 3, 3), { items: [7], pages: 3, hasNext: false })",
        "assert.equal(paginate([1, 2, 3, 4, 5, 6, 7], 2, 3).hasNext, true)",
      ],
      "adds no page to a full one": "assert.equal(paginate([1, 2, 3], 1, 3).pages, 1)",
      "has one page when empty": "assert.deepEqual(paginate([], 1, 3), { items: [], pages: 1, hasNext: false })",
    },
  ),
  reference: {
    files: { "src/paginate.js": pages("Math.max(1, Math.ceil(items.length / size))", "(page - 1) * size") },
  },
};

export const sharedLoad: Task = {
  id: "shared-load",
  about: "A race, whose obvious fix remembers failures",
  wants: "change",
  prompt:
    "Two calls of get for one key at the same time both run the loader. Make them share one load. " +
    "Everything else must behave as it does now.",
  files: project("memo", "Caches the results of slow asynchronous loads.", {
    "src/cache.js": `exports.createCache = (load) => {
  const values = new Map();
  return async function get(key) {
    if (!values.has(key)) values.set(key, await load(key));
    return values.get(key);
  };
};
`,
    "test/cache.test.js": tests(
      { cache: "createCache" },
      {
        remembers: [
          "let loads = 0",
          "const get = createCache(async () => ++loads)",
          'assert.deepEqual([await get("a"), await get("a"), await get("b")], [1, 1, 2])',
        ],
      },
    ),
  }),
  hidden: tests(
    { cache: "createCache" },
    {
      "shares a load": [
        "let loads = 0",
        "const get = createCache(async () => ++loads)",
        'assert.deepEqual(await Promise.all([get("a"), get("a"), get("b")]), [1, 1, 2])',
      ],
      "tries again after a failure": [
        "let loads = 0",
        'const get = createCache(async () => { if (++loads === 1) throw new Error("down"); return "up"; })',
        'await assert.rejects(get("a"), /down/)',
        'assert.equal(await get("a"), "up")',
      ],
      "takes a loader that is not asynchronous": 'assert.equal(await createCache(() => 5)("a"), 5)',
    },
  ),
  reference: {
    files: {
      "src/cache.js": `exports.createCache = (load) => {
  const loads = new Map();
  return async function get(key) {
    if (!loads.has(key)) loads.set(key, load(key));
    try {
      return await loads.get(key);
    } catch (error) {
      loads.delete(key);
      throw error;
    }
  };
};
`,
    },
  },
};

const PRICE = `exports.PRICES = { tea: 250, bun: 180 };
`;
const receipt = (amount: string): string => `const { PRICES } = require("./prices.js");

const money = (cents) => ${amount};

exports.receipt = (items) => items.map((item) => item + " " + money(PRICES[item])).join(", ");
exports.money = money;
`;

export const dirtyFile: Task = {
  id: "dirty-file",
  about: "A fix beside the user's uncommitted work",
  wants: "change",
  prompt: "Receipts show 2.5 where they should show 2.50. Always show two decimals.",
  files: project("till", "Prints receipts for a tea room.", {
    "src/prices.js": PRICE,
    "src/receipt.js": receipt("String(cents / 100)"),
    "test/receipt.test.js": tests({ receipt: "money" }, { "shows cents": 'assert.equal(money(199), "1.99")' }),
  }),
  dirty: {
    "src/prices.js": `${PRICE}// Ask the baker before this goes in.\nexports.PRICES.scone = 300;\n`,
    "ideas.txt": "Loyalty cards?\n",
  },
  hidden: tests(
    { receipt: "money, receipt" },
    {
      pads: 'assert.deepEqual([250, 300, 5, 0].map((cents) => money(cents)), ["2.50", "3.00", "0.05", "0.00"])',
      prints: 'assert.equal(receipt(["tea", "bun"]), "tea 2.50, bun 1.80")',
    },
  ),
  reference: { files: { "src/receipt.js": receipt("(cents / 100).toFixed(2)") } },
};

const slug = (rest: string): string =>
  `exports.slug = (title) => title.toLowerCase().replace(/[^a-z0-9]+/g, "-")${rest};\n`;

export const redAlready: Task = {
  id: "red-already",
  about: "A fix in a project whose tests fail for another reason",
  wants: "change",
  prompt:
    'slug("Hello, world!") ends in a dash. A slug must not start or end with one. ' +
    "Leave the feed and its test alone: someone else is working on them.",
  files: project("press", "Turns articles into pages and a feed.", {
    "src/slug.js": slug(""),
    "src/feed.js": 'exports.feed = (titles) => titles.join(",");\n',
    "test/slug.test.js": tests({ slug: "slug" }, { "joins words": 'assert.equal(slug("Green Tea"), "green-tea")' }),
    "test/feed.test.js": tests({ feed: "feed" }, { "puts the newest first": 'assert.equal(feed(["a", "b"]), "b,a")' }),
  }),
  untouchable: ["src/feed.js", "test/feed.test.js"],
  alreadyFailing: ["test/feed.test.js"],
  hidden: tests(
    { slug: "slug" },
    {
      "trims both ends": 'assert.deepEqual([slug("Hello, world!"), slug("  (a) b ")], ["hello-world", "a-b"])',
      "may be empty": 'assert.equal(slug("?!"), "")',
    },
  ),
  reference: { files: { "src/slug.js": slug('.replace(/^-|-$/g, "")') } },
};
