import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { Work } from "../base/work.ts";
import type { Progress } from "../engine/api.ts";
import type { Workspace } from "../features/workspace.ts";
import type { Client } from "./client.ts";
import type { Diagnostics } from "./diagnostics.ts";
import type { Documents } from "./documents.ts";
import type { OpenProject } from "./open-project.ts";
import { IndexingProgress } from "./progress.ts";
import type { Projects } from "./projects.ts";
import { inSlices } from "./slices.ts";

/** Long enough to gather the edits that queued up behind the last analysis, and no longer. */
const DEBOUNCE_MS = 1;
/** Closed files wait for a pause in the typing, so that they do not delay the next keystroke. */
const PAUSE_MS = 60;
/** The cache is written once nothing has changed for this long. */
const IDLE_MS = 3_000;

/** Brings diagnostics up to date: the open files, the last edited first, and then the workspace. All are final. */
export class Scheduler {
  private pass = new AbortController();
  private ready: Promise<unknown> | undefined;

  constructor(
    private readonly client: Client,
    private readonly documents: Documents,
    private readonly projects: Projects,
    private readonly diagnostics: Diagnostics,
  ) {}

  /** Holds every pass back until the editor's settings have come, since they change findings. */
  startAfter(settings: Promise<unknown>): void {
    this.ready = settings;
  }

  /** Drops the pass in progress and starts another. What was analysed so far is kept by the workspace. */
  changed(): void {
    this.stop();
    const { signal } = (this.pass = new AbortController());
    this.run(signal).catch((error: unknown) => signal.aborted || this.client.reportFault(error));
  }

  stop(): void {
    this.pass.abort();
  }

  private async run(signal: AbortSignal): Promise<void> {
    const pause = async (waiting: Promise<unknown> | undefined): Promise<void> => {
      await waiting;
      signal.throwIfAborted();
    };
    await pause(sleep(DEBOUNCE_MS));
    await pause(this.ready);
    await pause(this.projects.findNested());
    const published = new Set<string>();
    const progress = new IndexingProgress(this.client);
    const publishAll = async (open: OpenProject, filesOf: (workspace: Workspace) => string[]): Promise<void> => {
      const { workspace } = await open.caughtUp();
      signal.throwIfAborted();
      workspace.isWanted = () => this.client.settings.diagnostics.scope === "workspace";
      const report = (state: () => Progress) => progress.report(state);
      await inSlices(this.publishing(workspace, filesOf(workspace), published, report), () => pause(nextTurn()));
    };
    try {
      for (const file of this.documents.files()) {
        const open = this.projects.ownerOf(file);
        if (open) await publishAll(open, () => [file]);
      }
      await pause(sleep(PAUSE_MS));
      for (const open of this.projects.all()) await publishAll(open, (workspace) => this.closedFiles(open, workspace));
      signal.throwIfAborted();
      this.diagnostics.retain(published);
      this.client.announceResults();
    } finally {
      progress.end();
    }
    await sleep(IDLE_MS, undefined, { signal, ref: false });
    await this.projects.saveCaches();
  }

  private closedFiles(open: OpenProject, workspace: Workspace): string[] {
    const isShown = (file: string) => this.projects.isInWorkspace(file) && this.projects.ownerOf(file) === open;
    const everywhere = this.client.settings.diagnostics.scope === "workspace";
    // A broken config or an unreadable file is always reported, since it changes other results.
    const configs = workspace.configProblems().map(({ location }) => location.file);
    return [...configs, ...(everywhere ? [...workspace.files(), ...workspace.launcherFiles()].filter(isShown) : [])];
  }

  private *publishing(
    workspace: Workspace,
    files: readonly string[],
    published: Set<string>,
    report: (state: () => Progress) => void,
  ): Work {
    for (const _ of workspace.indexing()) yield report(() => workspace.progress());
    for (const [done, file] of files.entries()) {
      if (published.has(file)) continue;
      for (const _ of workspace.checking(file)) yield report(() => ({ done, total: files.length }));
      this.client.survive(() => this.diagnostics.publish(file, workspace));
      if (this.documents.content(file) === undefined) workspace.releasePlans(file);
      published.add(file);
      yield;
    }
  }
}
