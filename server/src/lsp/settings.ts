import * as z from "zod/mini";
import { SPARK_VERSIONS } from "../catalyst/versions.ts";

function oneOf<const Values extends readonly [string, ...string[]]>(values: Values) {
  return z.enum(values, `one of ${values.join(", ")}`);
}

function section<Shape extends z.core.$ZodShape>(shape: Shape) {
  return z.object(shape, "an object");
}

/** The `shufflelens` section of the editor's settings. A test holds the manifest, which describes them, to it. */
export const settingsSchema = section({
  sparkVersion: z._default(oneOf(["auto", ...SPARK_VERSIONS]), "auto"),
  inlayHints: z.prefault(section({ enabled: z._default(z.boolean("true or false"), true) }), {}),
  diagnostics: z.prefault(section({ scope: z._default(oneOf(["workspace", "openFiles"]), "workspace") }), {}),
});

export type Settings = z.infer<typeof settingsSchema>;

export const DEFAULT_SETTINGS: Settings = settingsSchema.parse({});

/** The settings, or a message that names the first bad one. */
export function parseSettings(given: unknown): Settings | string {
  const result = settingsSchema.safeParse(given ?? {});
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  return `The setting ${["shufflelens", ...(issue?.path ?? [])].join(".")} must be ${issue?.message}.`;
}
