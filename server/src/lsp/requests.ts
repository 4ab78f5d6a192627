import { setImmediate as nextTurn } from "node:timers/promises";
import * as lsp from "vscode-languageserver/node";
import { ruleHelp } from "../analysis/rule-help.ts";
import { definitions, hover, inlayHints } from "./annotations.ts";
import { codeActions } from "./code-actions.ts";
import type { Requests } from "./protocol.ts";
import { planReport, tableReports } from "./reports.ts";
import type { Services, Target } from "./services.ts";

type Handler<Method extends keyof Requests> = lsp.RequestHandler<
  Requests[Method]["params"],
  Requests[Method]["result"],
  void
>;

/** Every request is answered at once from what is known so far, and never waits for the workspace's index. */
export function answerRequests(connection: lsp.Connection, services: Services): void {
  const on = <Method extends keyof Requests>(method: Method, handler: Handler<Method>) =>
    connection.onRequest(method, handler);

  function aboutDocument<Params extends { textDocument: lsp.TextDocumentIdentifier }, Result>(
    answer: (services: Services, target: Target, params: Params) => Result,
  ) {
    return async (params: Params, token: lsp.CancellationToken) => {
      const target = await targetOf(services, params.textDocument.uri, token);
      return target ? answer(services, target, params) : null;
    };
  }

  connection.onHover(aboutDocument(hover));
  connection.onDefinition(aboutDocument(definitions));
  connection.onCodeAction(aboutDocument(codeActions));
  connection.languages.inlayHint.on(aboutDocument(inlayHints));
  on("shufflelens/plan", aboutDocument(planReport));
  on("shufflelens/tables", () => tableReports(services));
  on("shufflelens/ruleHelp", ({ rule }) => ruleHelp(rule)?.markdown ?? null);
  on("shufflelens/sparkVersion", async ({ uri }, token) => {
    const target = await targetOf(services, uri, token);
    return target?.workspace.sparkVersion() ?? null;
  });
}

async function targetOf(
  { documents, projects }: Services,
  uri: string,
  token: lsp.CancellationToken,
): Promise<Target | undefined> {
  // Lets a cancellation that is already on its way arrive before any work is done.
  await nextTurn();
  const found = documents.find(uri);
  const project = found && (await projects.ownerOf(found.file)?.project);
  if (token.isCancellationRequested) throw new lsp.ResponseError(lsp.LSPErrorCodes.RequestCancelled, "Cancelled");
  return found && project && { ...found, workspace: project.workspace };
}
