export interface Arguments {
  /** In order, with clusters taken apart: `-am x` is `-a`, then `-m` with the value `x`. */
  options: { name: string; value?: string }[];
  operands: string[];
}

/**
 * Reads arguments as getopt does. `valued` lists, space-separated, the options that take a value.
 * With "leading", the first operand ends the options, as it does for a program that runs another.
 */
export function readArguments(args: readonly string[], valued: string, where: "leading" | "anywhere"): Arguments {
  const takesValue = valued.split(" ");
  const options: Arguments["options"] = [];
  const operands: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? "";
    if (arg === "--") return { options, operands: operands.concat(args.slice(at + 1)) };
    if (!arg.startsWith("-") || arg === "-") {
      if (where === "leading") return { options, operands: args.slice(at) };
      operands.push(arg);
    } else if (arg.startsWith("--")) {
      const equals = arg.indexOf("=");
      if (equals > 0) options.push({ name: arg.slice(0, equals), value: arg.slice(equals + 1) });
      else options.push({ name: arg, value: takesValue.includes(arg) ? args[++at] : undefined });
    } else {
      for (let letter = 1; letter < arg.length; letter++) {
        const name = `-${arg[letter]}`;
        const hasValue = takesValue.includes(name);
        options.push({ name, value: hasValue ? arg.slice(letter + 1) || args[++at] : undefined });
        if (hasValue) break;
      }
    }
  }
  return { options, operands };
}

export function hasOption({ options }: Arguments, names: string): boolean {
  const wanted = names.split(" ");
  return options.some(({ name }) => wanted.includes(name));
}

export function optionValues({ options }: Arguments, names: string): string[] {
  const wanted = names.split(" ");
  return options.flatMap(({ name, value }) => (value !== undefined && wanted.includes(name) ? [value] : []));
}
