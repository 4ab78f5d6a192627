import { Generations } from "../../base/generations.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Span } from "../../base/span.ts";
import { removesFiles } from "../magics.ts";
import type { Source } from "../source.ts";
import type { Line } from "./ast.ts";
import { type Region, regionsOf, runPath, unmarkedLines, withoutMagicMarks } from "./cells.ts";
import { Code } from "./code.ts";
import { interned } from "./names.ts";
import { PARSED_CHARACTERS, parseLine } from "./parser.ts";
import { isMagic, type LogicalLine, type Range, Scanner } from "./scanner.ts";

/** What the scan alone shows to be wrong with a line. */
type Flaw = "syntax" | "nesting" | undefined;

const INERT =
  /^(?:[rRuU]?(["']) *\1|(?:print|(?:\w+\.)?_*(?:log|logger|logging|LOG|LOGGER)\.(?:debug|info|warn|warning|error|exception))\((?:[^(;:]|:(?!=))*\))$/;
const HEAD = /(?<![\w\xaa-\uffff.])[\w\xaa-\uffff]+(?=\s*[.([])/g;

/** One logical line with the block under it. */
export class Clause implements Range {
  body: Statement[] = [];
  #line: Line | undefined;
  #name: string | undefined;
  #isInert: boolean | undefined;
  #heads: readonly string[] | undefined;

  constructor(
    private readonly file: Code,
    /** `if`, `else`, `def`, `@`...; empty for simple statements. */
    readonly keyword: string,
    readonly start: number,
    readonly end: number,
    private readonly flaw: Flaw,
  ) {}

  /** Without the colon of a header. */
  get text(): string {
    return this.file.source.slice(this.start, this.end);
  }

  /** Its text with spaces for comments and for what is inside strings. */
  get code(): string {
    return this.file.text.slice(this.start, this.end);
  }

  /** As `Code.mentions`, for this line alone. */
  mentions(names: ReadonlySet<string>): boolean {
    return this.file.mentions(names, this);
  }

  /** A docstring, or a message that calls nothing. Unless one of its `heads` is the program's own, it need not run. */
  get isInert(): boolean {
    return (this.#isInert ??= !this.flaw && INERT.test(this.code));
  }

  /** The variables that it may call, or take an attribute or an item of. It parses nothing. */
  get heads(): readonly string[] {
    return (this.#heads ??= [...new Set(this.code.match(HEAD))]);
  }

  /** Parsed on first use. Its offsets count from `start`. */
  get line(): Line {
    if (!this.#line) modules.grow(this.end - this.start);
    return (this.#line ??= this.flaw ? { kind: "broken", cause: this.flaw } : parseLine(this.keyword, this.text));
  }

  /** The name that a `def` or `class` binds. */
  get name(): string {
    return (this.#name ??= interned(/(?:def|class)\s+([\p{ID_Continue}]*)/u.exec(this.text)?.[1] ?? ""));
  }

  /** Where its block ends. */
  get blockEnd(): number {
    const last = this.body.at(-1);
    return last?.kind === "python" ? (last.clauses.at(-1)?.blockEnd ?? this.end) : this.end;
  }
}

export interface PythonStatement {
  readonly kind: "python";
  readonly decorators: readonly Clause[];
  /** The statement's first line, then any `elif`, `else`, `except` and `finally`. */
  readonly clauses: [Clause, ...Clause[]];
  /** A notebook shows the value of a cell's last statement. */
  endsCell?: boolean;
}

export type Statement = PythonStatement | Exclude<Region, { kind: "python" }>;

export interface Module {
  readonly body: readonly Statement[];
  /** Every simple statement, header and decorator, in order. */
  readonly lines: readonly Clause[];
  /** Each from its `#` to the end of its line. */
  readonly comments: readonly Range[];
  readonly code: Code;
}

const KEYWORD =
  /@|(?:async\s+)?(if|elif|else|for|while|try|except|finally|with|def|class|match|case)(?![\p{ID_Continue}])/uy;
const CONTINUES: Readonly<Record<string, readonly string[]>> = {
  elif: ["if"],
  else: ["if", "for", "while", "try"],
  except: ["try"],
  finally: ["try"],
};

/** An outline takes about this share of the memory of a parse. */
const OUTLINE_SHARE = 0.1;
const modules = new Generations<Source, Module>(PARSED_CHARACTERS, () => new WeakMap());

/** The block structure of a file. It costs one scan: lines are parsed when they are first used. */
export function parseModule(source: Source): Module {
  return modules.get(source, source.text.length * OUTLINE_SHARE, () => new Outline(source));
}

class Outline implements Module {
  readonly body: Statement[] = [];
  readonly lines: Clause[] = [];
  readonly comments: Range[] = [];
  readonly code: Code;
  private readonly text: string;

  constructor(source: Source) {
    const regions = regionsOf(source);
    this.text = withoutMagicMarks(source.text, regions);
    const python = regions.filter((region) => region.kind === "python");
    const otherCells = [...python, undefined].map((region, i) => ({
      start: python[i - 1]?.end ?? 0,
      end: region?.start ?? this.text.length,
    }));
    const strings: Range[] = [];
    this.code = new Code(this.text, [otherCells, this.comments, strings]);
    for (const region of regions) {
      if (region.kind !== "python") this.body.push(region);
      else this.addLines(new Scanner(this.text, region, this.comments, strings).lines());
      const last = this.body.at(-1);
      if (region.kind === "python" && region.isCell && last?.kind === "python") last.endsCell = true;
    }
  }

  /** A line belongs to the nearest header above it that is indented less, so stray indentation does no harm. */
  private addLines(lines: readonly LogicalLine[]): void {
    const open: { indent: number; clause: Clause }[] = [];
    let decorators: Clause[] = [];
    for (const line of lines) {
      while ((open.at(-1)?.indent ?? -1) >= line.indent) open.pop();
      if (open.length > LIMITS.nesting) continue;
      const parent = open.at(-1)?.clause;
      const block = parent?.body ?? this.body;
      if (isMagic(this.text, line.start)) {
        block.push(...this.magic(line));
        continue;
      }
      const keyword = this.keywordOf(line, parent);
      const isHeader = keyword !== "" && keyword !== "@";
      const end = isHeader && line.colon >= 0 ? line.colon : line.end;
      const isBroken = line.unclosed === true || (isHeader && line.colon < 0);
      const flaw = Math.max(line.depth, open.length + 1) > LIMITS.nesting ? "nesting" : isBroken ? "syntax" : undefined;
      const clause = this.clause(keyword, line.start, end, flaw);
      const previous = block.at(-1);
      if (keyword === "@") decorators.push(clause);
      else if (previous?.kind === "python" && CONTINUES[keyword]?.includes(previous.clauses[0].keyword)) {
        previous.clauses.push(clause);
      } else {
        block.push({ kind: "python", decorators, clauses: [clause] });
        decorators = [];
      }
      if (end + 1 < line.end) {
        const start = line.end - this.text.slice(end + 1, line.end).replace(/^[\s\\]+/, "").length;
        clause.body.push({ kind: "python", decorators: [], clauses: [this.clause("", start, line.end, flaw)] });
      } else if (isHeader) open.push({ indent: line.indent, clause });
    }
  }

  private clause(keyword: string, start: number, end: number, flaw: Flaw): Clause {
    const clause = new Clause(this.code, keyword, start, end, flaw);
    this.lines.push(clause);
    return clause;
  }

  private keywordOf(line: LogicalLine, parent: Clause | undefined): string {
    KEYWORD.lastIndex = line.start;
    const match = KEYWORD.exec(this.text);
    const keyword = match ? interned(match[1] ?? match[0]) : "";
    if (keyword === "match") return line.colon === line.end - 1 ? keyword : "";
    return keyword === "case" && parent?.keyword !== "match" ? "" : keyword;
  }

  private magic({ start, end }: Range): Statement[] {
    const line = this.text.slice(start, end);
    const [lead, name] = /^%(run|sql)\b/.exec(line) ?? [];
    if (lead === undefined) return removesFiles(line) ? [{ kind: "removal", start, end }] : [];
    const rest = { start: start + lead.length, end };
    if (name === "sql") return [{ kind: "sql", lines: [rest] }];
    return [{ kind: "run", path: runPath(this.text.slice(rest.start, end)), ...rest }];
  }
}

/** The lines that are not Python, and the headers with no block. */
export function syntaxErrors(source: Source): Span[] {
  const broken = parseModule(source).lines.filter(({ line, keyword, body }) =>
    line.kind === "broken" ? line.cause === "syntax" : body.length === 0 && !["", "@"].includes(keyword),
  );
  return [...broken, ...unmarkedLines(source.text, regionsOf(source))].map(({ start, end }) => ({
    file: source.file,
    start,
    end,
  }));
}
