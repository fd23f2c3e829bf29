import { type Command, type For, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";
import { Budget, ITEM_COST, LimitExceeded, MAX_SCRIPT_CHARACTERS } from "./budget.ts";
import type { Scope } from "./scope.ts";
import { applyBuiltin, environment, exportVariable, forkScope, joinScope, leavePrefix, newScope } from "./scope.ts";
import { gap, isKnown, programName, resolveSketch, type Sketch } from "./sketch.ts";
import { type Expander, expandAssignment, expandFields, expandHereDoc, expandText } from "./words.ts";
import { type Launch, printedBy, unwrap } from "./wrappers.ts";

export interface Sighting {
  argv: readonly Sketch[];
  env: Readonly<Record<string, Sketch>>;
  cwd: Sketch;
  writes: boolean;
  wrappers: readonly string[];
  callsFunction: boolean;
}

/** What a command inherits from the syntax around it. */
interface Context {
  scope: Scope;
  writes: boolean;
  wrappers: readonly string[];
  stdin?: Sketch;
  unrolled?: boolean;
}

const MAX_UNROLLED_WORDS = 16;
const SAME_SHELL = new Set(["eval", "command", "builtin"]);
const NOT_A_FILE = /^\/dev\/(null|stdout|stderr|tty|fd\/\d+)$/;

export function walkScript(script: string, cwd: string): { sightings: Sighting[]; error?: string } {
  const walk = new Walk();
  try {
    walk.script(script, { scope: newScope(cwd), writes: false, wrappers: [] });
    walk.uncalledFunctions();
  } catch (cause) {
    if (!(cause instanceof LimitExceeded)) throw cause;
    walk.error ??= cause.message;
  }
  return walk;
}

/** Follows a script in the order Bash would. Each step returns what it prints, where the script spells that out. */
class Walk {
  readonly sightings: Sighting[] = [];
  error?: string;
  readonly #budget = new Budget();
  readonly #functions = new Map<string, SyntaxNode>();
  readonly #uncalled = new Map<SyntaxNode, Context>();
  readonly #calling = new Set<SyntaxNode>();
  #gaps = 0;
  readonly #fresh = (): Sketch => gap(`%${this.#gaps++}`);

  script(text: Sketch, context: Context): Sketch | undefined {
    if (text.length > MAX_SCRIPT_CHARACTERS) this.error ??= "the script is too long to read";
    const source = text.slice(0, MAX_SCRIPT_CHARACTERS);
    this.#budget.spend(source.length);
    return this.#visit(parse(source), context);
  }

  uncalledFunctions(): void {
    for (const [body, context] of this.#uncalled) this.#call(body, [this.#fresh()], context);
  }

  #visit(node: SyntaxNode, context: Context): Sketch | undefined {
    return this.#budget.nested(() => this.#step(node, context));
  }

  #step(node: SyntaxNode, context: Context): Sketch | undefined {
    switch (node.type) {
      case "Script":
        this.error ??= node.errors?.[0]?.message;
        return this.#children(node, context);
      case "Command":
        return this.#command(node, context);
      case "Statement":
        return this.#visit(node.command, node.background ? this.#fork(context) : context);
      case "Subshell":
      case "Coproc":
        return this.#children(node, this.#fork(context));
      case "CommandExpansion":
      case "ProcessSubstitution":
        // The parser scans the text again at each level of nesting.
        this.#budget.spend(node.text.length * 4);
        return this.#children(node, { ...this.#fork(context), stdin: undefined });
      case "Pipeline":
        if (node.commands.length === 1) return this.#children(node, context);
        return node.commands.reduce(
          (stdin, stage) => this.#visit(stage, { ...this.#fork(context), stdin }),
          context.stdin,
        );
      case "AndOr":
        // What follows `&&` is taken to run: a script's later lines are written on that assumption.
        for (const [at, command] of node.commands.entries()) {
          if (node.operators[at - 1] === "||") this.#maybe(command, context);
          else this.#visit(command, context);
        }
        return undefined;
      case "If":
        this.#visit(node.clause, context);
        for (const branch of [node.then, ...node.elif, node.else]) if (branch) this.#maybe(branch, context);
        return undefined;
      case "CaseItem":
        this.#maybe(node, context, true);
        return undefined;
      case "For":
        return this.#for(node, context);
      case "While":
      case "Select":
      case "ArithmeticFor":
        // A second round shows the body with whatever the first one changed.
        if (this.#maybe(node, context, true)) this.#maybe(node, context, true);
        return undefined;
      case "Function":
        this.#functions.set(node.name.value, node.body);
        this.#uncalled.set(node.body, this.#fork(context));
        return undefined;
      case "Redirected": {
        const inner = this.#redirect(node.redirects, context);
        const listed = this.sightings.length;
        this.#visit(node.command, inner);
        if (inner.writes && this.sightings.length === listed) this.#list([], inner);
        return undefined;
      }
      case "TestCommand":
      case "ArithmeticCommand":
        this.#children(node, context);
        this.#list([node.type === "TestCommand" ? "[[" : "(("], context);
        return undefined;
      default:
        return this.#children(node, context);
    }
  }

  #children(node: SyntaxNode, context: Context): Sketch | undefined {
    const printed: (Sketch | undefined)[] = [];
    forEachChild(node, (child) => printed.push(this.#visit(child, context)));
    return printed.length === 1 ? printed[0] : undefined;
  }

  #fork(context: Context): Context {
    this.#budget.spend((context.scope.variables.size + context.scope.exported.size) * ITEM_COST);
    return { ...context, scope: forkScope(context.scope) };
  }

  /** Walks code that may not run. Returns whether it changed a variable that had a value. */
  #maybe(node: SyntaxNode, context: Context, childrenOnly = false): boolean {
    const branch = this.#fork(context);
    if (childrenOnly) this.#children(node, branch);
    else this.#visit(node, branch);
    return joinScope(context.scope, branch.scope, this.#fresh);
  }

  #for(node: For, context: Context): undefined {
    const words = node.wordlist?.flatMap((word) => expandFields(word, this.#expander(context))) ?? [];
    const unroll = !context.unrolled && words.length > 0 && words.length <= MAX_UNROLLED_WORDS && words.every(isKnown);
    for (const word of unroll ? words : [this.#fresh()]) {
      context.scope.variables.set(node.name.value, [word]);
      if (unroll) this.#visit(node.body, { ...context, unrolled: true });
      else if (this.#maybe(node.body, context)) this.#maybe(node.body, context);
    }
  }

  #expander(context: Context): Expander {
    return {
      scope: context.scope,
      fresh: this.#fresh,
      visit: (node) => this.#visit(node, context),
      spend: (characters) => this.#budget.spend(characters),
    };
  }

  #redirect(redirects: readonly Redirection[], context: Context): Context {
    const expander = this.#expander(context);
    const inner = { ...context };
    for (const redirect of redirects) {
      if (redirect.type === "HereDoc") {
        inner.stdin = expandHereDoc(redirect, expander);
        continue;
      }
      const target = redirect.target ? expandText(redirect.target, expander) : "";
      if (redirect.operator === "<<<") inner.stdin = target;
      else if (redirect.operator === "<" || redirect.operator === "<&") inner.stdin = undefined;
      else if (redirect.operator === ">&" && /^(\d+-?|-)$/.test(target)) continue;
      else inner.writes ||= !NOT_A_FILE.test(target);
    }
    return inner;
  }

  #command(node: Command, context: Context): Sketch | undefined {
    const expander = this.#expander(context);
    const argv = (node.name ? [node.name, ...node.args] : []).flatMap((arg) => {
      if (arg.type === "Word") return expandFields(arg, expander);
      const values = expandAssignment(arg, expander);
      context.scope.variables.set(arg.name, values);
      return [`${arg.name}=${values.join(" ")}`];
    });
    const assignments = node.prefix.filter((item) => item.type === "Assignment");
    const redirected = this.#redirect(node.redirects, context);
    // Assignments before a program last only for that program.
    const inner = argv.length > 0 && assignments.length > 0 ? this.#fork(redirected) : redirected;
    for (const assignment of assignments) {
      inner.scope.variables.set(assignment.name, expandAssignment(assignment, this.#expander(inner)));
      if (argv.length > 0) inner.scope.exported.add(assignment.name);
    }
    if (argv.length === 0 && !inner.writes) return undefined;
    const listed = this.sightings.length;
    const body = this.#functions.get(argv[0] ?? "");
    if (body) this.#list(argv, inner, true);
    const printed = body ? this.#call(body, argv.slice(1), inner) : this.#run(argv, inner);
    if (inner.writes && this.sightings.length === listed) this.#list([], inner);
    if (inner.scope !== context.scope) leavePrefix(context.scope, inner.scope, assignments);
    return node.redirects.some(({ operator }) => operator.includes(">")) ? undefined : printed;
  }

  #call(body: SyntaxNode, args: readonly Sketch[], context: Context): undefined {
    if (this.#calling.has(body)) return;
    const { variables } = context.scope;
    const outer = variables.get("@");
    this.#uncalled.delete(body);
    this.#calling.add(body);
    variables.set("@", args);
    this.#visit(body, context);
    this.#calling.delete(body);
    if (outer) variables.set("@", outer);
    else variables.delete("@");
  }

  #run(argv: readonly Sketch[], context: Context): Sketch | undefined {
    this.#budget.spend(argv.length * ITEM_COST);
    const launches = unwrap(argv, context.stdin);
    // A wrapper is listed when it does more than launch, or when a gap in its script could hold further commands.
    const opaque = launches.some(({ script }) => script !== undefined && !isKnown(script));
    if (launches.length === 0 || opaque || programName(argv[0]) === "find") this.#list(argv, context);
    for (const launch of launches) this.#budget.nested(() => this.#launch(argv[0] ?? "", launch, context));
    if (launches.length > 0) return undefined;
    applyBuiltin(context.scope, argv, this.#fresh);
    return printedBy(argv, context.scope.cwd, context.stdin);
  }

  #launch(wrapper: Sketch, { script, argv, folder, set = [], unset = [] }: Launch, context: Context): void {
    const sameShell = SAME_SHELL.has(wrapper);
    let { scope } = sameShell ? context : this.#fork(context);
    if (!sameShell && wrapper !== "trap") {
      scope = newScope(resolveSketch(scope.cwd, folder ?? "."), unset === "all" ? {} : environment(scope));
      if (unset !== "all") for (const name of unset) scope.variables.delete(name);
      for (const word of set)
        exportVariable(scope, word.slice(0, word.indexOf("=")), word.slice(word.indexOf("=") + 1));
      scope.variables.set("@", argv);
    }
    const inner = { ...context, scope, wrappers: [...context.wrappers, wrapper] };
    if (script === undefined) this.#run(argv, inner);
    else this.script(script, { ...inner, stdin: script === context.stdin ? undefined : context.stdin });
  }

  #list(argv: readonly Sketch[], { scope, writes, wrappers }: Context, callsFunction = false): void {
    this.#budget.spend(scope.exported.size * ITEM_COST + scope.cwd.length);
    this.sightings.push({ argv, env: environment(scope), cwd: scope.cwd, writes, wrappers, callsFunction });
  }
}
