/** Fits text into terminal columns. */
import { stripVTControlCharacters } from "node:util";
import { truncateToWidth } from "@earendil-works/pi-tui";
import { printable } from "../../../system/text/wording.ts";

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, " ").trim();
}

/** For text without colour. Pi ends what it cuts with a reset, which would also end the colour around it. */
export function cut(text: string, width: number): string {
  return stripVTControlCharacters(truncateToWidth(text, Math.max(0, width), "…"));
}

/** For text that Pi or another extension has coloured. */
export function uncolouredIfAsked(text: string): string {
  return process.env.NO_COLOR ? stripVTControlCharacters(text) : text;
}
