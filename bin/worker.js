// The entry of Belay's threads and background processes: runs the source file that the first argument names.
import module from "node:module";
import { enableTypeScript } from "./typescript.js";

module.enableCompileCache();
enableTypeScript();
await import(new URL(`../src/${process.argv[2]}`, import.meta.url).href);
