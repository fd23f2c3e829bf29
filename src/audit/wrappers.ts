/** Functions that do nothing but hand their parameters, unchanged and in order, to another. */
import { posix } from "node:path";
import { fullName } from "../map/main-symbols.ts";
import type { Definition } from "../map/outline.ts";
import type { Finding } from "./finding.ts";
import { type Inventory, isCallable, type Source } from "./inventory.ts";
import type { Token } from "./tokens.ts";

export interface Forwarder {
  file: Source;
  symbol: Definition;
  qualifier: string | undefined;
  callee: string;
}

const MAX_TOKENS = 80;
/** Parameters, a result type, and one call. Tokens are joined by spaces. */
const ONE_CALL =
  /^(?:= )?(?:async )?(?:function )?\( ([^()=]+) \) ([^{}=]*?)(?:=> |: )?(?:\{ )?(?:return )?(?:await )?(?:([\w$]+) (?:\.|::) )?([\w$]+) \( ([^()]+) \)(?: ;)?(?: \}| end)?(?: ;)?$/;
const TYPE_FIRST = new Set(["java", "csharp", "cpp", "php"]);

/** `tokens` start after the name. */
export function forwarderOf(file: Source, symbol: Definition, tokens: readonly Token[]): Forwarder | undefined {
  // A method may be there because an interface asks for it.
  if (tokens.length > MAX_TOKENS || (symbol.kind === "method" && !/\b(?:private|static)\b/.test(symbol.signature)))
    return undefined;
  // In C, a callback converts its untyped pointer, and a function with outside linkage answers a header.
  if (file.language === "cpp" && (/void ?\*/.test(symbol.signature) || !/^static\b/.test(symbol.signature)))
    return undefined;
  const code = tokens.filter(({ text }) => !text.startsWith('"""')).map(({ text }) => text);
  const [, parameters, result = "", qualifier, callee, passed] = ONE_CALL.exec(code.join(" ")) ?? [];
  if (!parameters || !passed || !callee || /\b(?:is|asserts|new|raise|yield|not|assert)\b/.test(result))
    return undefined;
  // Where no brace opens the body, what looks like a result type may be a statement.
  if (file.language === "ruby" ? result : file.language === "python" && !/^(?:-> [^:]+)?$/.test(result))
    return undefined;
  const names = (list: string, last: boolean): string =>
    list
      .replace(/<[^<>]*>|\[[^[\]]*\]| ,$/g, "")
      .split(",")
      .map((item) => item.match(/[\w$]+/g)?.at(last ? -1 : 0))
      .join();
  const plain = /^(?:(?:\* |\. \. \. )*[\w$]+(?: \. \. \.)?(?: , | ,$|$))+$/.test(passed);
  const same = plain && names(parameters, TYPE_FIRST.has(file.language ?? "")) === names(passed, false);
  return same && (qualifier || callee !== symbol.name) ? { file, symbol, qualifier, callee } : undefined;
}

/** Naming a library's call, or binding one to an object, is worth a function. So the callee must be the project's own. */
export function wrappers(files: Inventory, forwarders: readonly Forwarder[]): Finding[] {
  const wanted = new Set(forwarders.map(({ callee }) => callee));
  const known = new Set<string>();
  for (const { path, symbols } of files.values()) {
    const { dir, name: stem } = posix.parse(path);
    for (const { name, owner } of symbols.filter((one) => isCallable(one) && wanted.has(one.name))) {
      const qualifiers = owner ? [owner, `${path}#`] : ["", stem, posix.basename(dir)];
      for (const qualifier of qualifiers) known.add(`${qualifier}.${name}`);
    }
  }
  return forwarders.flatMap(({ file: { path }, symbol, qualifier, callee }) => {
    const target = `${qualifier ?? ""}.${callee}`;
    if (!known.has(target) && (qualifier || !known.has(`${path}#.${callee}`))) return [];
    const message = `${fullName(symbol)} only passes its arguments on to ${target.replace(/^\./, "")}`;
    return { kind: "wrapper", path, line: symbol.line, symbol: fullName(symbol), message, size: 1 };
  });
}
