// What tells of the platform and the version where no launcher or notebook does.
import type { Platform } from "../../catalyst/platforms.ts";
import type { ProjectFiles } from "../project-files.ts";
import type { Evidence } from "./evidence.ts";
import { IMAGE, JSON_FILE, LOCK_FILE, PROSE, README, TYPESCRIPT } from "./file-kinds.ts";
import { type Mention, mentionsInCode, mentionsInProse, mentionsInTitle } from "./mentions.ts";
import { pinsIn } from "./pins.ts";
import type { Signs } from "./signs.ts";

const MOST_DOCUMENTS = 100;

const withoutPlatform = (mention: Mention): Mention => ({ ...mention, platform: undefined });

/** A project that names several platforms is a tool for them. One with a local session cannot count on Delta as the default. */
function onlyPlatformOf(mentions: readonly Mention[], sources: readonly Signs[]): Mention[] {
  const [first, ...others] = mentions.filter(({ platform }) => platform);
  if (!first?.platform || others.some(({ platform }) => platform !== first.platform)) return [];
  const hasOwnDefaults = first.platform === "databricks" || first.platform === "fabric";
  return hasOwnDefaults && sources.some(({ isLocal }) => isLocal) ? [] : [first];
}

/** Reads each kind of file only if it is needed. */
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
    const inImage = (file: string): Evidence[] => {
      const [first] = mentionsInCode(files.text(file).replace(/^[ \t]*#.*/gm, ""), files.shown(file));
      return first ? [{ spark: first.spark, source: first.source }] : [];
    };
    return (this.#stated ??= [
      ...pinsIn(files, [...files.names, ...sources]).map((pin) => [pin]),
      pulledFrom ? [pulledFrom] : [],
      files.named(IMAGE).flatMap(inImage),
    ]);
  }

  /** A pin is often only for tests, so a release of the project's own platform comes first, even if it is only mentioned. */
  withMentions(stated: Evidence[][], sources: readonly Signs[], known: readonly Platform[]): Evidence[][] {
    const { files } = this;
    const mentioned = [
      ...sources.flatMap(({ mentions = [] }) => mentions),
      ...(this.#inCode ??= this.#mentionsInCode()),
    ];
    const told = this.#mentionsInProse(files.named(README));
    const inTitle = files.named(README).flatMap((file) => mentionsInTitle(files.glance(file), files.shown(file)));
    const named =
      [mentioned, inTitle, told].map((tier) => onlyPlatformOf(tier, sources)).find(({ length }) => length > 0) ?? [];
    const vendors = new Set(known.length > 0 ? known : named.map(({ platform }) => platform));
    const isOwn = ({ vendor }: Mention): boolean => vendor !== undefined && vendors.has(vendor);
    const [inCode, inReadme] = [mentioned.map(withoutPlatform), told.map(withoutPlatform)];
    const tiers = [inCode.filter(isOwn), inReadme.filter(isOwn), ...stated, inCode, inReadme, named.filter(isOwn)];
    if (vendors.size === 0 || tiers.flat().some(({ spark }) => spark)) return tiers;
    // Other documents speak of many things, so they count only if they agree.
    const releases = (this.#inProse ??= this.#mentionsInProse(files.named(PROSE))).filter(isOwn);
    return new Set(releases.map(({ spark }) => spark)).size === 1 ? [...tiers, releases.map(withoutPlatform)] : tiers;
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
