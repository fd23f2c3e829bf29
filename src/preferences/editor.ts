/** `belay settings` with a person at hand: menus made from the schema. Each change is saved at once. */
import type { Place } from "../roles/configure.ts";
import { pickModel } from "../roles/setup.ts";
import type { Dialog } from "../system/dialog.ts";
import { Fault, unlessFault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { shorten } from "../system/text/wording.ts";
import { ALL_SETTINGS, childrenOf, choicesOf, isWordList, type Key, showValue } from "./keys.ts";
import { namesModel, type Preference, readPreferences, savePreference, typedValue } from "./preferences.ts";

const LABEL_COLUMNS = 54;
const WHOSE = { user: "you, in every project", project: "this project" };

export interface Sitting {
  project: Project;
  dialog: Dialog;
  models: readonly string[] | undefined;
  place: Place;
}

/** What was saved, in order. */
export async function editPreferences(start: Sitting): Promise<string[]> {
  const sitting = { ...start };
  const saved: string[] = [];
  let news = "";

  const browse = async (group: Key): Promise<void> => {
    const children = childrenOf(group);
    const keys = [
      ...children.filter(({ schema }) => !schema.properties),
      ...children.filter(({ schema }) => schema.properties),
    ];
    const width = Math.max(...keys.map(({ path }) => path.at(-1)?.length ?? 0));
    for (;;) {
      const other = sitting.place === "user" ? "project" : "user";
      const picked = await sitting.dialog.choose<string>({
        title: `${group.name || "Settings"}: for ${WHOSE[sitting.place]}`,
        body: news,
        options: {
          ":place": `Switch to ${other === "user" ? "your own" : "the project's"} settings`,
          ...Object.fromEntries(keys.map((key) => [key.name, label(sitting.project, key, width)])),
          ":done": group.name ? "Back" : "Done",
        },
      });
      news = "";
      const key = keys.find(({ name }) => name === picked);
      if (picked === ":place") sitting.place = other;
      else if (!key) return;
      else if (key.schema.properties) await browse(key);
      else {
        const text = await change(sitting, key);
        if (text) saved.push(text);
        news = text ?? "";
      }
    }
  };
  await browse(ALL_SETTINGS);
  return saved;
}

function label(project: Project, key: Key, width: number): string {
  const name = (key.path.at(-1) ?? "").padEnd(width);
  const room = LABEL_COLUMNS - width - 2;
  const inside = childrenOf(key).map(({ path }) => path.at(-1));
  if (inside.length > 0) return `${name}  ${shorten(`› ${inside.join(", ")}`, room)}`;
  const [now] = readPreferences(project, key);
  const from = !now || now.from === "default" ? "" : ` (${now.from})`;
  return `${name}  ${shorten(showValue(now?.value), Math.max(8, room - from.length))}${from}`;
}

/** Asks until a value is saved, or the person gives up. */
async function change(sitting: Sitting, key: Key): Promise<string | undefined> {
  const { project, place, models } = sitting;
  const [now] = readPreferences(project, key);
  if (!now) return undefined;
  for (let refused: Refused | undefined; ; ) {
    const typed = await askFor(sitting, key, now, refused);
    if (typed === undefined) return undefined;
    const result = await unlessFault(() => savePreference(project, place, key, typedValue(key, typed, models)));
    if (!(result instanceof Fault)) return result.text;
    refused = { typed, why: result.message };
  }
}

interface Refused {
  typed: string;
  why: string;
}

async function askFor(
  { dialog, models, place }: Sitting,
  key: Key,
  now: Preference,
  refused?: Refused,
): Promise<string | undefined> {
  const body = [now.description, `Now: ${shorten(showValue(now.value), 200)} (${now.from}).`, refused?.why]
    .filter(Boolean)
    .join("\n");
  const inherited = place === "project" ? (now.user ?? now.default) : now.default;
  const usual = `Leave it unset${inherited === undefined ? "" : ` (${showValue(inherited)})`}`;
  const choices = choicesOf(key)?.map(String);
  if (choices) {
    const options = { ...Object.fromEntries(choices.map((choice) => [choice, choice])), default: usual };
    return dialog.choose<string>({ title: key.name, body, options });
  }
  if (namesModel(key) && models?.length) {
    const model = await pickModel(dialog, key.name, body, [usual], models);
    return model === usual ? "default" : model;
  }
  if (key.schema.type === "array" && !isWordList(key)) {
    const text = refused?.typed ?? JSON.stringify(now[place] ?? now.value ?? [], null, 2);
    const edited = await dialog.edit(
      `${key.name}, as JSON. Empty it to leave it unset.\n${refused?.why ?? now.description}`,
      text,
    );
    // An empty list means "none", which nobody chose by just looking.
    return edited === text && !refused ? undefined : edited?.trim() === "" ? "default" : edited;
  }
  const wanted = isWordList(key) ? "New values, with commas between" : "A new value";
  return (await dialog.input(`${key.name}\n${body}\n${wanted}, or \`default\`:`))?.trim() || undefined;
}
