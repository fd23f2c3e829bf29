const STRINGS = /@"[\s\S]*?(?:\n"@|$)|@'[\s\S]*?(?:\n'@|$)|"(?:`.|[^"`])*"?|'[^']*'?/gs;

const SIGNS = [
  /(?:^|[;{=])[ \t]{0,40}& /m,
  /(?:^|[;{(|&])[ \t]{0,40}(?:[A-Z][A-Za-z]{1,12}-[A-Z][a-z]|iex |try ?\{|\$\w{1,40} ?= )/m,
  /\b(?:if|foreach|while) ?\([^\n]{1,200}\)\s{0,40}\{/,
  /\$env:|\s[A-Za-z]:\\|(?:^|\s)\.\.?\\\w|\| ?% ?\{/,
];

const BUILTINS = new Map([
  ["set-location", "cd"],
  ["push-location", "pushd"],
  ["pop-location", "popd"],
  ["invoke-expression", "eval"],
  ["iex", "eval"],
]);

export function looksLikePowerShell(script: string): boolean {
  const code = script.replace(STRINGS, "''");
  // PowerShell has no here-docs, and the body of one may hold anything.
  return !script.includes("<<") && SIGNS.some((sign) => sign.test(code));
}

/** A rough POSIX rendering that keeps the commands and their order, and drops the control flow. */
export function fromPowerShell(script: string): string {
  let result = "";
  let at = 0;
  for (const { 0: text, index } of script.matchAll(STRINGS)) {
    const string = text.startsWith("@") ? "$text" : text.replaceAll("\\", "/").replace(/`./gs, " ");
    result += translateCode(script.slice(at, index)) + string;
    at = index + text.length;
  }
  return result + translateCode(script.slice(at));
}

function translateCode(code: string): string {
  return code
    .replaceAll("\\", "/")
    .replace(/`\r?\n/g, " ")
    .replace(/\$env:(\w+) {0,9}= {0,9}/g, "export $1=")
    .replace(/\$\w+ {0,9}= {0,9}|(?<![&>])&(?!&)/g, " ")
    .replace(/\b(?:if|else|for|while|do|until|function|select)\b(?=[ \w-]{0,40}[({])/g, "control ")
    .replace(/\$?\(|[){};\r]/g, "\n")
    .replace(/ -(?:Literal)?Path\b/gi, "")
    .replace(/[\w-]+/g, (word) => BUILTINS.get(word.toLowerCase()) ?? word);
}
