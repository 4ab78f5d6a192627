import type { Advice } from "../analysis/api.ts";
import { isFailure } from "../analysis/problems.ts";
import { problemJson } from "./formats/json.ts";
import { openTargets, problemsOf, type ReportOptions, tellProblems } from "./targets.ts";
import { counted, EXIT, jsonPlace, paint, print, printable, printJson, shownLine, wrap } from "./terminal.ts";

export async function advise(path: string, options: ReportOptions): Promise<number> {
  const targets = await openTargets([path], options);
  const advice = targets.flatMap(({ project }) => project.workspace.advice());
  const problems = targets.flatMap(({ project }) => problemsOf({ project, files: project.workspace.files() }, "plans"));
  if (options.format === "json") printJson({ advice: advice.map(adviceJson), problems: problems.map(problemJson) });
  else print(advice.map(adviceText).join("\n\n") || "No advice: no table or dataset is joined, grouped or filtered.");
  tellProblems(problems);
  return problems.some(isFailure) ? EXIT.failed : EXIT.clean;
}

function adviceJson({ edits, locations, ...rest }: Advice) {
  return {
    ...rest,
    locations: locations.map(jsonPlace),
    edits: edits.map(({ location, text }) => ({ ...jsonPlace(location), text })),
  };
}

function adviceText({ table, summary, details, shufflesSaved, code, locations }: Advice): string {
  const name = printable(table);
  const places = [...new Set(locations.map(shownLine))];
  return [
    `${paint("cyan", name)}: ${paint("bold", wrap(printable(summary), name.length + 2, "  "))}`,
    ...(shufflesSaved > 0 ? [`  ${paint("green", `Saves ${counted(shufflesSaved, "shuffle")}.`)}`] : []),
    ...details.map((detail) => `  ${wrap(printable(detail), 2, "  ")}`),
    ...(places.length > 0 ? [`  ${paint("dim", wrap(`At ${places.join(", ")}`, 2, "  "))}`] : []),
    ...(code === undefined ? [] : ["", ...code.split("\n").map((line) => `    ${printable(line)}`)]),
  ].join("\n");
}
