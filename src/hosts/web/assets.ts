/** The web app's own files. Its scripts are TypeScript, stripped as they are served, since Belay has no build step. */
import { stripTypeScriptTypes } from "node:module";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../system/package.ts";
import { readOptional } from "../../system/storage/files.ts";
import { unwarned } from "../../system/unwarned.ts";
import { escapeHtml } from "./markdown.ts";
import type { Page } from "./page.ts";

const FOLDER = join(PACKAGE_ROOT, "src", "hosts", "web");
const MAX_BYTES = 1024 * 1024;

export function assetAt(path: string): { type: string; body: string } | undefined {
  const isScript = /^client\/[\w-]+\.ts$/.test(path);
  const text = isScript || /^styles\/[\w-]+\.css$/.test(path) ? readOptional(join(FOLDER, path), MAX_BYTES) : undefined;
  if (text === undefined) return undefined;
  return isScript
    ? { type: "text/javascript", body: unwarned(() => stripTypeScriptTypes(text)) }
    : { type: "text/css", body: text };
}

export function shellOf({ name, title }: Page<unknown>, root: string): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(title)} · Belay</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="${root}styles/base.css">
<link rel="stylesheet" href="${root}styles/${name}.css">
<script type="module" src="${root}client/${name}.ts"></script>
<body class="${name}-page"><noscript>This page needs JavaScript. The terminal can do all that it does.</noscript></body>
</html>`;
}
