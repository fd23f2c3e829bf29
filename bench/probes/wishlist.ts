/** Prints the time of one `belay wishlist`, from the command's call to its text. */
import type { Console } from "../../src/hosts/commands/console.ts";
import { wishlist } from "../../src/hosts/commands/wishlist.ts";
import { findProject } from "../../src/system/project.ts";

const began = performance.now();
const { text } = await wishlist({ words: [], options: {} }, { project: () => findProject(".") } as Console);
console.log(JSON.stringify({ ms: performance.now() - began, text }));
