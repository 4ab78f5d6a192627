import * as lsp from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { CONFIG_ENDINGS, endsInOneOf } from "../base/file-endings.ts";
import type { Content, Edit, Location, Place } from "../engine/api.ts";
import type { Source } from "./protocol.ts";
import { fileOfUri, uriOfFile } from "./uris.ts";

interface OpenFile {
  readonly uri: string;
  readonly content: Content;
  /** For a notebook, the URI of each cell. */
  readonly cells?: readonly string[];
}

const SQL_LANGUAGES = ["sql", "sparksql"];
const isConfig = endsInOneOf([...CONFIG_ENDINGS, "json"]);
const APPROVAL = "approval";
const START: lsp.Range = lsp.Range.create(0, 0, 0, 0);

/** The documents and notebooks that are open in the editor, and the translation between their URIs and files. */
export class Documents {
  private readonly texts = new lsp.TextDocuments(TextDocument);
  private readonly notebooks = new lsp.NotebookDocuments(TextDocument);
  /** By file, the most recently edited last. */
  private readonly open = new Map<string, OpenFile>();

  /** `onLoadable` is for a config file or a template. Neither gets any content when the file was closed. */
  listen(
    connection: lsp.Connection,
    onChange: (file: string, content: Content | undefined) => void,
    onLoadable: (file: string, text: string | undefined) => void,
  ): void {
    const update = (file: string, open?: OpenFile) => {
      this.open.delete(file);
      if (open) this.open.set(file, open);
      onChange(file, open?.content);
    };
    const updateNotebook = (notebook: lsp.NotebookDocument) => update(notebookFile(notebook), this.read(notebook));

    this.texts.onDidChangeContent(({ document }) => {
      if (isLoadable(document)) onLoadable(fileOfUri(document.uri), document.getText());
      else if (!isCell(document)) update(textFile(document), { uri: document.uri, content: document.getText() });
    });
    this.texts.onDidClose(({ document }) => {
      if (isLoadable(document)) onLoadable(fileOfUri(document.uri), undefined);
      else if (!isCell(document)) update(textFile(document));
    });
    this.notebooks.onDidOpen(updateNotebook);
    this.notebooks.onDidChange(({ notebookDocument }) => updateNotebook(notebookDocument));
    this.notebooks.onDidClose((notebook) => update(notebookFile(notebook)));
    this.texts.listen(connection);
    this.notebooks.listen(connection);
  }

  /** The open files, the most recently edited first. */
  files(): string[] {
    return [...this.open.keys()].reverse();
  }

  content(file: string): Content | undefined {
    return this.open.get(file)?.content;
  }

  /** The open documents that hold a file: itself, or its cells. */
  urisOf(file: string): readonly string[] {
    const open = this.open.get(file);
    return open ? (open.cells ?? [open.uri]) : [];
  }

  /** The file, and the cell, that an open document is. */
  find(uri: string): Omit<Place, "position"> | undefined {
    const notebook = this.notebooks.findNotebookDocumentForCell(uri);
    if (notebook) return { file: notebookFile(notebook), cell: notebook.cells.findIndex((c) => c.document === uri) };
    const document = this.texts.get(uri);
    return document && !isLoadable(document) ? { file: textFile(document) } : undefined;
  }

  version(uri: string): number | undefined {
    return (this.notebooks.cellTextDocuments.get(uri) ?? this.texts.get(uri))?.version;
  }

  /** A cell has a URI only while its notebook is open. */
  isAddressable({ file, cell }: Location): boolean {
    return cell === undefined || this.open.get(file)?.cells?.[cell] !== undefined;
  }

  /** A place in a closed notebook becomes the start of its file. */
  locate(location: Location): lsp.Location {
    const open = this.open.get(location.file);
    const cell = location.cell === undefined ? undefined : open?.cells?.[location.cell];
    return {
      uri: cell ?? this.uriOf(location.file),
      range: this.isAddressable(location) ? location.range : START,
    };
  }

  uriOf(file: string): string {
    return this.open.get(file)?.uri ?? uriOfFile(file);
  }

  /** Unlike `locate`, it keeps a place in a closed notebook. */
  source(location: Location): Source {
    return { uri: this.locate(location).uri, range: location.range, cell: location.cell };
  }

  /** `versioned` edits are refused by the editor once their document has changed. With a `label`, it asks first. */
  workspaceEdit(edits: readonly Edit[], versioned: boolean, label?: string): lsp.WorkspaceEdit {
    const changes: Record<string, lsp.TextEdit[]> = {};
    for (const { location, text } of edits) {
      const { uri, range } = this.locate(location);
      (changes[uri] ??= []).push({ range, newText: text, ...(label && { annotationId: APPROVAL }) });
    }
    if (!versioned) return { changes };
    return {
      changeAnnotations: label ? { [APPROVAL]: { label, needsConfirmation: true } } : undefined,
      documentChanges: Object.entries(changes).map(([uri, textEdits]) =>
        lsp.TextDocumentEdit.create({ uri, version: this.version(uri) ?? null }, textEdits),
      ),
    };
  }

  private read(notebook: lsp.NotebookDocument): OpenFile {
    const content = notebook.cells.map((cell) => {
      const document = this.notebooks.getCellTextDocument(cell);
      const isCode = document && cell.kind === lsp.NotebookCellKind.Code;
      return { language: isCode ? languageOf(document) : "markdown", text: document?.getText() ?? "" };
    });
    return { uri: notebook.uri, content, cells: notebook.cells.map((cell) => cell.document) };
  }
}

/** A cell of a notebook that is not synchronised as one. */
function isCell({ uri }: TextDocument): boolean {
  return uri.startsWith("vscode-notebook-cell:");
}

/** A file that is no source, and that a job may load. */
function isLoadable(document: TextDocument): boolean {
  return !isCell(document) && document.languageId !== "python" && isConfig(document.uri);
}

function languageOf({ languageId }: TextDocument): string {
  return SQL_LANGUAGES.includes(languageId) ? "sql" : languageId;
}

function textFile(document: TextDocument): string {
  return withExtension(fileOfUri(document.uri), languageOf(document) === "sql" ? ".sql" : ".py");
}

function notebookFile({ uri }: lsp.NotebookDocument): string {
  return withExtension(fileOfUri(uri), ".ipynb");
}

/** The analysis tells languages apart by extension, which a script or an untitled document may lack. */
function withExtension(file: string, extension: string): string {
  return file.toLowerCase().endsWith(extension) ? file : file + extension;
}
