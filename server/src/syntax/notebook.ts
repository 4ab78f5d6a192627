import type { NotebookCell, Source } from "./source.ts";

export interface CellText {
  /** An editor's language id. Cells other than `python` and `sql` are counted and left out. */
  readonly language: string;
  readonly text: string;
}

/** Joins a notebook's cells, all of them and in order, into one text. */
export function joinCells(file: string, all: readonly CellText[]): Source {
  let text = "";
  const cells: NotebookCell[] = [];
  all.forEach(({ language, text: cellText }, index) => {
    if (language !== "python" && language !== "sql") return;
    cells.push({ index, language, start: text.length, end: text.length + cellText.length });
    text += `${cellText}\n`;
  });
  return { file, text, cells };
}

export function cellAt(source: Source, offset: number): NotebookCell | undefined {
  return source.cells?.findLast((cell) => cell.start <= offset);
}

/** Reads the JSON of an `.ipynb` file. Throws an error that names the cause if it is not a notebook. */
export function readNotebook(file: string, json: string): Source {
  const notebook: unknown = JSON.parse(json);
  const cells = field(notebook, "cells");
  if (!Array.isArray(cells)) throw new Error('it has no "cells" list (notebook format 4)');
  const metadata = field(notebook, "metadata");
  const declared =
    field(field(metadata, "application/vnd.databricks.v1+notebook"), "language") ??
    field(field(metadata, "kernelspec"), "language") ??
    field(field(metadata, "language_info"), "name");
  const language = typeof declared !== "string" || /^$|py/i.test(declared) ? "python" : declared.toLowerCase();
  return joinCells(
    file,
    cells.map((cell: unknown, index) => {
      if (field(cell, "cell_type") !== "code") return { language: "markdown", text: "" };
      const lines: unknown[] = [field(cell, "source") ?? ""].flat();
      if (lines.some((line) => typeof line !== "string"))
        throw new Error(`the source of cell ${index + 1} is not text`);
      return { language, text: lines.join("") };
    }),
  );
}

function field(value: unknown, name: string): unknown {
  return typeof value === "object" && value !== null ? Reflect.get(value, name) : undefined;
}
