// The commands that a shell script may run, with its variables filled in. Nothing is run.
import { LRUCache } from "lru-cache";
import {
  type Assignment,
  type Command,
  forEachChild,
  type HereDocBody,
  parse,
  type SyntaxNode,
  type Word,
  type WordPart,
} from "unbash";
import { remember } from "../../base/collections.ts";
import { LIMITS } from "../../base/limits.ts";
import { UNKNOWN } from "./data.ts";

/** The text of a file that a launcher names. */
export type ReadFile = (path: string) => string | undefined;

/** Each variable is an array, and `@` holds the arguments. */
type Variables = Map<string, readonly string[] | undefined>;

/** Stands between the words that one word expands to. */
const BREAK = "\uFDD3";
const LONGEST_WORD = 100_000;
const DEEPEST_CALL = 8;

/** Many scripts source one file of helpers. */
const trees = new LRUCache<string, SyntaxNode>({ max: 8 });
const parsed = (text: string): SyntaxNode =>
  remember<string, SyntaxNode>(trees, text, () => parse(text.replaceAll("\r\n", "\n")));

export function commandsIn(script: string, read: ReadFile = () => undefined): string[][] {
  const shell = new Shell(read);
  shell.runScript(script);
  return shell.commands;
}

/** Some arguments, split as the shell would. */
export function shellWords(text: string): string[] {
  return commandsIn(`: ${text.replace(/\\?\r?\n/g, " ")}`)[0]?.slice(1) ?? [];
}

class Shell {
  readonly commands: string[][] = [];
  readonly #variables: Variables = new Map();
  /** What the innermost branch has assigned to, with the values from before. */
  #replaced: Variables | undefined;
  readonly #functions = new Map<string, SyntaxNode>();
  readonly #called = new Set<SyntaxNode>();
  #steps = 0;
  readonly #running = new Set<SyntaxNode>();

  constructor(private readonly read: ReadFile) {}

  /** A function that the script never calls by name runs with unknown arguments. */
  runScript(text: string): void {
    this.#run(parsed(text));
    for (const body of this.#functions.values()) if (!this.#called.has(body)) this.#call(body, undefined);
  }

  #run(node: SyntaxNode | undefined): void {
    if (!node || ++this.#steps > LIMITS.shellSteps) return;
    if (node.type === "Command") this.#command(node);
    else if (node.type === "Function") this.#functions.set(node.name.value, node.body);
    else if (node.type === "Case") this.#either(node.items.map(({ body }) => body));
    else if (node.type === "If") {
      this.#run(node.clause);
      this.#either([node.then, ...node.elif, node.else]);
    } else if (node.type === "For") {
      for (const value of node.wordlist?.flatMap((word) => this.#words(word)) ?? [UNKNOWN]) {
        this.#set(node.name.value, [value]);
        this.#run(node.body);
      }
    } else forEachChild(node, (child) => this.#run(child));
  }

  /** Of a variable that the branches leave different, the words that they start with stay known. */
  #either(branches: readonly (SyntaxNode | undefined)[]): void {
    const around = this.#replaced;
    const outcomes = branches.map((branch) => {
      const replaced: Variables = (this.#replaced = new Map<string, undefined>());
      this.#run(branch);
      const changes: Variables = new Map(Array.from(replaced.keys(), (name) => [name, this.#variables.get(name)]));
      for (const [name, value] of replaced) this.#variables.set(name, value);
      return changes;
    });
    this.#replaced = around;
    for (const name of new Set(outcomes.flatMap((changes) => [...changes.keys()]))) {
      const values = outcomes.map((changes) => (changes.has(name) ? changes : this.#variables).get(name));
      if (values.some(Boolean)) this.#set(name, values.map((value) => value ?? [UNKNOWN]).reduce(agreed));
    }
  }

  #command({ name, prefix, args, redirects }: Command): void {
    for (const part of name ? args : prefix) if (part.type === "Assignment") this.#assign(part);
    if (!name) return;
    const line = [name, ...args].flatMap((word) => (word.type === "Word" ? this.#words(word) : []));
    const [command = "", ...rest] = line;
    const body = this.#functions.get(command);
    const input = redirects.find((each) => each.type === "HereDoc")?.body;
    if (body) this.#call(body, rest);
    else if (command === "shift") this.#set("@", this.#variables.get("@")?.slice(Number(rest[0] ?? 1)));
    else if (command === "read") for (const variable of rest) this.#set(variable, undefined);
    else if (command === "source" || command === ".") this.#call(parsed(this.read(rest[0] ?? "") ?? ""), undefined);
    else if (/^(?:ssh|bash|sh)$/.test(command) && input) this.commands.push([...line, this.#expand(input, true)]);
    else this.commands.push(line);
  }

  #call(body: SyntaxNode, args: readonly string[] | undefined): void {
    if (this.#running.size >= DEEPEST_CALL || this.#running.has(body)) return;
    const outer = this.#variables.get("@");
    this.#called.add(body);
    this.#set("@", args);
    this.#running.add(body);
    this.#run(body);
    this.#running.delete(body);
    this.#set("@", outer);
  }

  #set(name: string, value: readonly string[] | undefined): void {
    if (this.#replaced?.has(name) === false) this.#replaced.set(name, this.#variables.get(name));
    this.#variables.set(name, value);
  }

  #assign({ name, value, append }: Assignment): void {
    const old = append ? (this.#variables.get(name) ?? []) : [];
    if (value.type === "Word") this.#set(name, [old.join(" ") + this.#expand(value, true).replaceAll(BREAK, " ")]);
    else this.#set(name, [...old, ...value.elements.flatMap((word) => this.#words(word))]);
  }

  #words(word: Word): string[] {
    return this.#expand(word, false).split(BREAK).filter(Boolean);
  }

  #expand(word: Word | HereDocBody, isQuoted: boolean): string {
    const text =
      word.parts?.map((part) => this.#part(part, isQuoted)).join("") ?? ("value" in word ? word.value : word.text);
    return text.length > LONGEST_WORD ? UNKNOWN : text;
  }

  #part(part: WordPart, isQuoted: boolean): string {
    if (part.type === "DoubleQuoted") return part.parts.map((inner) => this.#part(inner, true)).join("");
    // The AWS command's lists look like a glob.
    if (part.type === "Glob")
      return part.kind === "bracket" ? `[${part.parts.map((inner) => this.#part(inner, true)).join("")}]` : UNKNOWN;
    if ("value" in part) return part.value;
    if (part.type === "CommandExpansion") this.#run(part.script);
    const values = this.#parameter(part) ?? [UNKNOWN];
    return (isQuoted ? values : values.flatMap((value) => value.split(/\s+/))).join(BREAK);
  }

  /** A default counts, since it is what runs unless someone says otherwise. */
  #parameter(part: WordPart): readonly string[] | undefined {
    if (part.type === "SimpleExpansion") return this.#valueOf(part.text.slice(1));
    if (part.type !== "ParameterExpansion" || part.prefix || /[^@*]/.test(part.index?.text ?? "")) return undefined;
    const { operation } = part;
    const value = this.#valueOf(part.parameter);
    if (!operation) return value;
    if (operation.type !== "Default" || operation.operator.endsWith("+")) return undefined;
    if (value?.some(Boolean) || operation.operator.endsWith("?")) return value;
    const given = [this.#expand(operation.operand, true) || UNKNOWN];
    if (operation.operator.endsWith("=")) this.#set(part.parameter, given);
    return given;
  }

  #valueOf(name: string): readonly string[] | undefined {
    if (/^[1-9]\d*$/.test(name)) return this.#variables.get("@")?.slice(Number(name) - 1, Number(name));
    return this.#variables.get(name === "*" ? "@" : name);
  }
}

/** Word by word: two values of one setting leave that setting unknown, and no other. */
function agreed(a: readonly string[], b: readonly string[]): readonly string[] {
  if (a === b || a.join(BREAK) === b.join(BREAK)) return a;
  const [own, other] = [a, b].map((value) => value.join(" ").trim().split(/\s+/)) as [string[], string[]];
  const differs = own.findIndex((word, i) => word !== other[i]);
  const shared = own.slice(0, differs < 0 ? own.length : differs);
  const rest = [...own.slice(shared.length), ...other.slice(shared.length)].filter(
    (word) => !/^(?:--conf)?$/.test(word),
  );
  const keys = rest.flatMap((word) => /^spark\.[\w.]+=/.exec(word) ?? []);
  if (keys.length < rest.length || keys.length === 0) return [...shared, UNKNOWN];
  const unknown = keys.flatMap((key) => ["--conf", key + UNKNOWN]);
  return [...(shared.at(-1) === "--conf" ? shared.slice(0, -1) : shared), ...unknown];
}
