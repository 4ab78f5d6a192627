import * as vscode from "vscode";
import type { Source, TableReport } from "../../server/src/lsp/protocol.ts";
import type { Server } from "./server.ts";
import { placeName, reveal } from "./source.ts";

const REVEAL = "shufflelens.revealSource";

class Row extends vscode.TreeItem {
  children: Row[] = [];
}

/** Lists each table and dataset with its layout, writers and readers. */
export class TablesView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly registrations: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.registrations = vscode.Disposable.from(
      // VS Code asks for the rows again only while the view is visible.
      server.onAnalyzed(() => this.changed.fire()),
      vscode.commands.registerCommand(REVEAL, (source: Source) => reveal(source)),
      vscode.window.createTreeView("shufflelens.tables", { treeDataProvider: this, showCollapseAll: true }),
    );
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    if (parent) return parent.children;
    const tables = await this.server.request("shufflelens/tables", {});
    return tables.map((table) => this.tableRow(table));
  }

  dispose(): void {
    this.registrations.dispose();
  }

  private tableRow(table: TableReport): Row {
    const row = new Row(table.name, vscode.TreeItemCollapsibleState.Collapsed);
    row.description = table.layout;
    row.tooltip = `${table.name}: ${table.layout}`;
    row.iconPath = new vscode.ThemeIcon(table.kind === "table" ? "table" : "files");
    // A long name leaves no room for the layout beside it.
    const layout = new Row(table.layout);
    layout.iconPath = new vscode.ThemeIcon("layers");
    row.children = [
      layout,
      ...table.writers.map((location) => this.useRow("Written", "edit", location)),
      ...table.readers.map((location) => this.useRow("Read", "eye", location)),
    ];
    return row;
  }

  private useRow(verb: string, icon: string, source: Source): Row {
    const row = new Row(verb);
    row.description = placeName(source);
    row.iconPath = new vscode.ThemeIcon(icon);
    row.command = { title: "Open", command: REVEAL, arguments: [source] };
    return row;
  }
}
