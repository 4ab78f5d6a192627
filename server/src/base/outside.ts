import { type Parameter, parameterIdentity, withDefaults } from "./parameters.ts";
import { holdsSecret, isSecretName } from "./secrets.ts";
import { isSymbolic } from "./symbolic.ts";

/** Something that a run takes for true to find a table or a file, and that the source does not prove. */
export interface Guess {
  /** `default`: a parameter has its default. `spelling`: names that are spelt alike mean one table. */
  readonly kind: "default" | "spelling";
  /** Continues "This assumes that". */
  readonly text: string;
}

/** What the workspace gives a run besides code. */
export interface OutsideHost {
  /** The text of any other file in the workspace, such as YAML. The run is made again when it changes. */
  text?(file: string): string | undefined;
  /** The names in a folder of the workspace. */
  list?(folder: string): readonly string[];
  /** The value of a name under `[variables]`. */
  variable?(name: string): string | undefined;
  /** The guesses that the run must do without. */
  readonly distrusts?: readonly Guess["kind"][];
}

/** The values that one run takes from outside its code, and what it has guessed of them. */
export class Outside {
  readonly guesses = new Map<string, Guess>();
  /** The defaults that have picked a file or a part of one. Any later name may come from there. */
  readonly picks = new Map<string, Guess>();
  /** What the code or a `.env` file has put in the environment. It counts as a default. */
  readonly environment = new Map<string, string>();
  /** The few texts that one may be, where branches have left a part of it different. The interpreter knows them. */
  choicesOf: (text: string) => readonly string[] = (text) => [text];

  constructor(
    _: unknown,
    readonly host: OutsideHost = {},
  ) {}

  trusts(kind: Guess["kind"]): boolean {
    return !this.host.distrusts?.includes(kind);
  }

  guess(guess: Guess): void {
    this.guesses.set(guess.text, guess);
  }

  /** What `[variables]` says, by the name itself or with underscores for its dashes. */
  given(name: string): string | undefined {
    const { host } = this;
    return host.variable?.(name) ?? (name.includes("-") ? host.variable?.(name.replaceAll("-", "_")) : undefined);
  }

  /** The identity of a parameter. Its default is kept if it is known, and safe to show. */
  identify(parameter: Parameter): string {
    const fallback = withDefaults(
      (parameter.kind === "environment" && this.environment.get(parameter.name)) || (parameter.fallback ?? ""),
    );
    const isKept =
      this.trusts("default") && !isSymbolic(fallback) && !isSecretName(parameter.name) && !holdsSecret(fallback);
    return parameterIdentity({ ...parameter, fallback: isKept ? fallback : undefined });
  }

  /** A name with the defaults filled in, and the guesses that this takes. */
  resolve(name: string): { name: string; guesses: Guess[] } {
    const guesses: Guess[] = [];
    const used = ({ name: own, fallback }: Parameter) =>
      guesses.push({ kind: "default", text: `\`${own}\` has its default, \`${fallback}\`` });
    return { name: withDefaults(name, used), guesses };
  }

  /** Goes on with a file, or a part of one, that these guesses have led to. */
  pick(guesses: readonly Guess[]): void {
    for (const guess of guesses) for (const all of [this.guesses, this.picks]) all.set(guess.text, guess);
  }
}
