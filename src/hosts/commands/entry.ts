export interface CommandEntry {
  /** The file in this folder that exports a function of the command's name. It is loaded only when that runs. */
  file: string;
  summary: string;
  details?: string;
  argument?: readonly [syntax: string, description: string];
  options?: readonly (readonly [flags: string, description: string, repeats?: "repeats"])[];
  /** Refuses to run from the model's shell or from a check. */
  human?: true;
  /** Its words may begin with a dash, as in "-v breaks the build". */
  freeText?: true;
  /** Inside Pi: it waits until nothing else runs, or stays open beside the conversation. */
  inPi?: "when-idle" | "beside";
}

export const READER = [
  ["--agent <name>", "read with claude, codex, cursor or pi (default: pi)"],
  [
    "--model <model>",
    "as provider/id, with an optional :thinking (default: the settings', else Pi's); for another agent, as it names them",
  ],
] as const;

type CamelCase<S> = S extends `${infer Head}-${infer Tail}` ? `${Head}${Capitalize<CamelCase<Tail>>}` : S & string;
type Named<Name, Value> = { [Key in CamelCase<Name>]?: Value };

/** What Commander makes of an option, going by its flags. */
type ValueOf<Option> = Option extends readonly [`${string}--${infer Flag}`, string, ...infer Repeats]
  ? Flag extends `${infer Name} ${infer Argument}`
    ? Named<
        Name,
        Repeats extends ["repeats"]
          ? string[]
          : Argument extends `${string}...${string}`
            ? string[]
            : Argument extends `[${string}`
              ? string | true
              : string
      >
    : Named<Flag extends `no-${infer Name}` ? Name : Flag, boolean>
  : never;

type All<Union> = (Union extends unknown ? (one: Union) => void : never) extends (all: infer Each) => void
  ? Each
  : never;

/** The options of these commands, as their handlers get them. */
export type OptionsOf<Entry> = { json?: boolean } & All<
  ValueOf<Entry extends { options: readonly (infer Option)[] } ? Option : never>
>;
