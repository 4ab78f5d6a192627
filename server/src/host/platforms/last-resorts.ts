// What tells of the platform and the version where no launcher or notebook does.
import type { Platform } from "../../catalyst/platforms.ts";
import type { ProjectFiles } from "../project-files.ts";
import type { Evidence } from "./evidence.ts";
import { IMAGE, JSON_FILE, LOCK_FILE, PROSE, README, TYPESCRIPT } from "./file-kinds.ts";
import { type Mention, mentionsInCode, mentionsInProse } from "./mentions.ts";
import { pinsIn } from "./pins.ts";
import type { Signs } from "./signs.ts";

const MOST_DOCUMENTS = 100;

/** Each kind of file is read once, and only if it is needed. */
export class LastResorts {
  #stated: Evidence[][] | undefined;
  #inCode: Mention[] | undefined;
  #inProse: Mention[] | undefined;

  constructor(
    private readonly files: ProjectFiles,
    private readonly pulledFrom: Evidence | undefined,
  ) {}

  /** Pins, a pulled catalog and images, the best first. */
  stated(sources: readonly string[]): Evidence[][] {
    const { files, pulledFrom } = this;
    const inImage = (file: string): Mention[] =>
      mentionsInCode(files.text(file).replace(/^\s*#.*/gm, ""), files.shown(file));
    return (this.#stated ??= [
      ...pinsIn(files, [...files.names, ...sources]).map((pin) => [pin]),
      pulledFrom ? [pulledFrom] : [],
      files.named(IMAGE).flatMap((file) => inImage(file).slice(0, 1)),
    ]);
  }

  /** A pin is often only for tests, so a release of the project's own platform comes first, even if it is only mentioned. */
  withMentions(stated: Evidence[][], sources: readonly Signs[], known: readonly Platform[]): Evidence[][] {
    const mentioned = [
      ...sources.flatMap(({ mentions = [] }) => mentions),
      ...(this.#inCode ??= this.#mentionsInCode()),
    ];
    const deployedTo = new Set(mentioned.flatMap(({ platform }) => platform ?? []));
    // Code that deploys to several platforms is a tool, and runs on none in particular.
    if (deployedTo.size > 1) deployedTo.clear();
    // No job starts a local session on Databricks.
    if (sources.some(({ isLocal }) => isLocal)) deployedTo.delete("databricks");
    const vendors = new Set(known.length > 0 ? known : deployedTo);
    const isOwn = ({ vendor }: Mention): boolean => vendor !== undefined && vendors.has(vendor);
    const inCode = mentioned.map((each) => (isOwn(each) ? each : { ...each, platform: undefined }));
    const inReadme = this.#mentionsInProse(this.files.named(README));
    const tiers = [inCode.filter(isOwn), inReadme.filter(isOwn), ...stated, inCode, inReadme];
    if (vendors.size === 0 || tiers.flat().some(({ spark }) => spark)) return tiers;
    // Other documents speak of many things, so they count only if they agree.
    const releases = (this.#inProse ??= this.#mentionsInProse(this.files.named(PROSE))).filter(isOwn);
    return new Set(releases.map(({ spark }) => spark)).size === 1 ? [...tiers, releases] : tiers;
  }

  #mentionsInCode(): Mention[] {
    const { files } = this;
    const others = new Set([PROSE, README, LOCK_FILE, JSON_FILE, TYPESCRIPT].flatMap((kind) => files.named(kind)));
    // Of JSON, which is mostly data, and of TypeScript, what has a launcher's words has been read.
    const isCode = (file: string): boolean => !others.has(file) || (/\.(?:json|ts)$/.test(file) && files.hasRead(file));
    return files.names.filter(isCode).flatMap((file) => mentionsInCode(files.glance(file), files.shown(file)));
  }

  #mentionsInProse(names: readonly string[]): Mention[] {
    const { files } = this;
    return names.slice(0, MOST_DOCUMENTS).flatMap((file) => mentionsInProse(files.glance(file), files.shown(file)));
  }
}
