import { uniqueBy } from "../base/collections.ts";
import { type Span, spanKey } from "../base/span.ts";
import { display } from "../base/symbolic.ts";
import { type Report, severityOf } from "./analysis.ts";
import type { Diagnostic } from "./api.ts";
import { Document } from "./document.ts";
import type { Inputs } from "./inputs.ts";

const OTHER_CALLS_SHOWN = 5;

export function diagnosticOf([finding, ...others]: Report, inputs: Inputs): Diagnostic {
  const { rule, span, message, related = [], calls = [] } = finding;
  const otherCalls: Span[] = calls.length > 0 ? others.flatMap((other) => other.calls?.[0] ?? []) : [];
  const callNotes = [
    ...calls.map((call, index) => ({
      span: call,
      message: index === 0 ? "When called from here" : "Through this call",
    })),
    ...otherCalls.map((call) => ({ span: call, message: "Also when called from here" })),
  ];
  const shownCalls = uniqueBy(callNotes, (note) => spanKey(note.span)).slice(0, calls.length + OTHER_CALLS_SHOWN);
  const level = inputs.config.levels[rule.name];
  const locate = (at: Span) =>
    at.isOutside ? new Document(at.file, inputs.disk.text(at.file) ?? "").locate(at) : inputs.locate(at);
  const written = span.written && locate(span.written);
  const notes = [...related, ...shownCalls].map((note) => ({
    location: locate(note.span.written ?? note.span),
    message: plainText(note.message),
  }));
  return {
    location: inputs.locate(span),
    ...(written && { written }),
    rule: rule.name,
    severity: level === undefined || level === "off" ? severityOf(finding) : level,
    message: plainText(message),
    related: notes,
  };
}

/** SQL from a config file or a template has its findings there. */
export function asWritten(diagnostic: Diagnostic): Diagnostic {
  const { written, location, related } = diagnostic;
  return written
    ? { ...diagnostic, location: written, related: [{ location, message: "It is run here" }, ...related] }
    : diagnostic;
}

/** Placeholders print by their Python names. */
export function plainText(text: string): string {
  return display(` ${text}`).slice(1);
}
