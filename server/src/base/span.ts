/** A stretch of one source text, in UTF-16 offsets. `end` is exclusive. */
export interface Span {
  /** Identifies the text: an absolute path with forward slashes. A notebook is one text, its cells joined. */
  readonly file: string;
  readonly start: number;
  readonly end: number;
  /** Its file is no source: a config file or a template. */
  readonly isOutside?: boolean;
  /** It is the call that runs some SQL, whose text lies here, in a file that is no source. */
  readonly written?: Span;
}

/**
 * The code that made a plan node, a setting or a layout. Each execution of a call has its own object, so identity
 * tells two runs of one helper apart.
 */
export interface Origin {
  /** The name of the method (`join`), or the SQL keyword. */
  readonly span: Span;
  /** The calls that led here, outermost first. Empty at the top level of a file or of an entry point. */
  readonly calls: readonly Span[];
  /** What the plan takes for granted of a call whose arguments are not all known. A sentence. */
  readonly assumes?: string;
}

/** A value with the code that gave it. */
export interface Located<T> {
  readonly value: T;
  readonly span: Span;
}

export interface TextEdit {
  readonly span: Span;
  readonly text: string;
}

export function spanKey({ file, start, end }: Span): string {
  return `${file}:${start}:${end}`;
}

export function spanHolds(span: Span, file: string, offset: number): boolean {
  return span.file === file && span.start <= offset && offset <= span.end;
}
