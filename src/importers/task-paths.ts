/** The project paths in a task's words. `exists` tells a folder from words such as "and/or". */
export function pathsIn(text: string, exists: (path: string) => boolean): string[] {
  return text
    .replace(/(?<![\w/*.])\*\*([^*\s]+)\*\*/g, "$1")
    .split(/[\s`"',;]+/)
    .filter((word) => word.length < 300)
    .map((word) => word.replace(/^\(+|^\.\//g, "").replace(/(?::\d+)?[.:!?)]*$/, ""))
    .filter((word) => /^[\p{L}\d_.@][\p{L}\d_.@*()[\]/+-]*$/u.test(word) && !word.split("/").includes(".."))
    .filter((word) => !/^(?:\.ged|\.belay|\.git|\.specify|specs\/\d[^/]*|openspec\/changes)\//.test(word))
    .filter((word) => {
      if (!word.includes("/")) return word.includes(".") && exists(word);
      return /\/$|\.[a-z]\w*$|\*$/i.test(word) || exists(word.slice(0, word.indexOf("/")));
    });
}
