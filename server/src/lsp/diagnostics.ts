import * as lsp from "vscode-languageserver/node";
import { remember, uniqueBy } from "../base/collections.ts";
import type { Diagnostic, Location, Problem, Severity } from "../engine/api.ts";
import { asWritten } from "../engine/diagnostics.ts";
import type { Workspace } from "../features/workspace.ts";
import type { Client } from "./client.ts";
import type { Documents } from "./documents.ts";

const SOURCE = "shufflelens";

const SEVERITIES: Record<Severity, lsp.DiagnosticSeverity> = {
  error: lsp.DiagnosticSeverity.Error,
  warning: lsp.DiagnosticSeverity.Warning,
  info: lsp.DiagnosticSeverity.Information,
  hint: lsp.DiagnosticSeverity.Hint,
};

/** Publishes each document's diagnostics when they, or the document, have changed. */
export class Diagnostics {
  /** What the editor shows: by file, then by URI (a notebook has many), as JSON. */
  private readonly shown = new Map<string, Map<string, string>>();
  /** By file, then by URI. */
  private readonly own = new Map<string, Map<string, lsp.Diagnostic[]>>();
  /** The findings in the SQL of a config file or a template: by that file, then by the job that runs it. */
  private readonly lent = new Map<string, Map<string, lsp.Diagnostic[]>>();

  constructor(
    private readonly client: Client,
    private readonly documents: Documents,
  ) {}

  publish(file: string, workspace: Workspace): void {
    const byUri = new Map<string, lsp.Diagnostic[]>();
    const add = (location: Location, diagnostic: lsp.Diagnostic) => {
      const { uri } = this.documents.locate(location);
      if (!byUri.has(uri)) byUri.set(uri, []);
      byUri.get(uri)?.push(diagnostic);
    };
    const all = workspace.diagnostics(file);
    for (const diagnostic of all) if (!diagnostic.written) add(diagnostic.location, this.convert(diagnostic));
    // Python's own tools report syntax errors better.
    const problems = workspace.problems(file).filter(({ kind }) => kind !== "syntax");
    for (const problem of problems) add(problem.location, this.convertProblem(problem));
    this.own.set(file, byUri);
    for (const changed of new Set([file, ...this.lend(file, all)])) this.send(changed);
  }

  /** Gives the files whose share may have changed. */
  private lend(job: string, all: readonly Diagnostic[]): string[] {
    const before = [...this.lent].flatMap(([file, byJob]) => (byJob.delete(job) ? file : []));
    const now = all.flatMap((diagnostic) => {
      if (!diagnostic.written) return [];
      const byJob = remember(this.lent, diagnostic.written.file, () => new Map<string, lsp.Diagnostic[]>());
      remember(byJob, job, () => []).push(this.convert(asWritten(diagnostic)));
      return diagnostic.written.file;
    });
    return [...before, ...now];
  }

  /** Clears every file but these. */
  retain(files: ReadonlySet<string>): void {
    for (const file of this.own.keys()) {
      if (files.has(file)) continue;
      this.own.delete(file);
      for (const changed of [file, ...this.lend(file, [])]) this.send(changed);
    }
  }

  convert({ location, rule, severity, message, related }: Diagnostic): lsp.Diagnostic {
    const help = this.client.commandLink("shufflelens.showRule", rule);
    return {
      ...this.placed(location, message),
      severity: SEVERITIES[severity],
      source: SOURCE,
      code: rule,
      codeDescription: help === undefined ? undefined : { href: help },
      relatedInformation: related.map((other) => ({
        location: this.documents.locate(other.location),
        message: this.placed(other.location, other.message).message,
      })),
    };
  }

  private convertProblem({ kind, location, message }: Problem): lsp.Diagnostic {
    const severity = SEVERITIES[kind === "config" ? "error" : "warning"];
    const ignored = location.file.endsWith(".json") ? "catalog" : "config";
    const said =
      kind === "config"
        ? `${message.replace(/\.$/, "")}. Until this is mended, the whole ${ignored} is ignored.`
        : message;
    return { ...this.placed(location, said), severity, source: SOURCE, code: kind };
  }

  /** In a closed notebook, only the message can say where. */
  private placed(location: Location, message: string): { range: lsp.Range; message: string } {
    const { range } = this.documents.locate(location);
    if (this.documents.isAddressable(location)) return { range, message };
    return { range, message: `Cell ${(location.cell ?? 0) + 1}, line ${location.range.start.line + 1}: ${message}` };
  }

  private send(file: string): void {
    const byUri = new Map(this.own.get(file));
    const lent = [...(this.lent.get(file)?.values() ?? [])].flat();
    if (lent.length > 0) {
      const uri = this.documents.uriOf(file);
      const once = uniqueBy(lent, ({ range, message }) => JSON.stringify([range, message]));
      byUri.set(uri, [...(byUri.get(uri) ?? []), ...once]);
    }
    const before = this.shown.get(file) ?? new Map<string, string>();
    const after = new Map<string, string>();
    for (const uri of this.documents.urisOf(file)) if (!byUri.has(uri)) byUri.set(uri, []);
    // An opened file may spell its URI differently, so the old one is cleared first.
    for (const uri of before.keys()) if (!byUri.has(uri)) this.client.publishDiagnostics({ uri, diagnostics: [] });
    for (const [uri, diagnostics] of byUri) {
      const params = { uri, version: this.documents.version(uri), diagnostics };
      const json = JSON.stringify(params);
      if (json !== before.get(uri)) this.client.publishDiagnostics(params);
      after.set(uri, json);
    }
    if (after.size > 0) this.shown.set(file, after);
    else this.shown.delete(file);
  }
}
