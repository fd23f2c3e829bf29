export interface CommandEntry {
  summary: string;
  details?: string;
  argument?: readonly [syntax: string, description: string];
  options?: readonly (readonly [flags: string, description: string, repeats?: "repeats"])[];
  /** Refuses to run from the model's shell or from a check. */
  human?: true;
}

export const MODEL = [
  "--model <model>",
  "as provider/id, with an optional :thinking (default: the settings', else Pi's)",
] as const;
