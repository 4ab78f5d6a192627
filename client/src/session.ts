import * as vscode from "vscode";
import { PlanPanel } from "./plan-panel.ts";
import { RuleHelp } from "./rule-help.ts";
import { Server } from "./server.ts";
import { VersionStatus } from "./status.ts";
import { TablesView } from "./tables-view.ts";

/** The language server and every view that shows its results. */
export class Session {
  readonly server: Server;
  readonly panel: PlanPanel;
  readonly status: VersionStatus;
  readonly ruleHelp: RuleHelp;

  constructor(context: vscode.ExtensionContext) {
    this.server = new Server(context.asAbsolutePath("dist/cli.js"));
    this.panel = new PlanPanel(this.server, context.extensionUri);
    this.status = new VersionStatus(this.server);
    this.ruleHelp = new RuleHelp(this.server);
    context.subscriptions.push(this.panel, this.status, this.ruleHelp, new TablesView(this.server));
    void vscode.commands.executeCommand("setContext", "shufflelens.active", true);
    // Requests wait for the start. If it fails, the Restart command is still there.
    this.server.inBackground(this.server.start());
  }
}
