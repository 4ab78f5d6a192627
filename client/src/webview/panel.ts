// The script of the plan panel's page.
import type { PlanPicture, PlanReport, Source } from "../../../server/src/lsp/protocol.ts";
import { diagram } from "./diagram.ts";
import { button, element, sentence } from "./dom.ts";
import { countShuffles } from "./layout.ts";
import type { FromPanel, ToPanel } from "./messages.ts";

declare function acquireVsCodeApi(): { postMessage(message: FromPanel): void };

const host = acquireVsCodeApi();
const reveal = (location: Source) => host.postMessage({ type: "reveal", location });

let shown: { report: PlanReport; place: string } | undefined;
let outdated = false;
/** The title of the fix whose plan is on show. */
let chosenFix: string | undefined;

window.addEventListener("message", ({ data }: MessageEvent<ToPanel>) => {
  outdated = data.type === "outdated";
  if (data.type === "plan") shown = data;
  draw();
});
host.postMessage({ type: "ready" });

function draw(): void {
  const focused = document.activeElement?.id;
  const scrolled = document.querySelector(".scroller")?.scrollLeft ?? 0;
  const warning = outdated && element("p", "outdated", "The code has no plan at this place now.");
  document.body.replaceChildren(element("main", outdated ? "faded" : "", warning, ...(shown ? page(shown) : [])));
  document.querySelector(".scroller")?.scrollTo(scrolled, 0);
  if (focused && document.hasFocus()) document.getElementById(focused)?.focus({ preventScroll: true });
}

function page({ report, place }: { report: PlanReport; place: string }): (HTMLElement | false)[] {
  const fix = report.fixes.find(({ title }) => title === chosenFix);
  const plan = fix?.plan ?? report.current;
  return [
    element(
      "header",
      "",
      button("place", "link", () => reveal(report.location), place),
      fix?.edit &&
        button(
          "apply",
          "action primary",
          () => host.postMessage({ type: "apply", title: fix.title }),
          "Apply this fix",
        ),
      copyButton(plan),
    ),
    report.fixes.length > 0 &&
      element(
        "nav",
        "",
        choice("current", "As written", report.current, undefined, !fix),
        ...report.fixes.map((other, index) =>
          choice(`fix-${index}`, `After: ${other.title}`, other.plan, other.title, other === fix),
        ),
      ),
    element("h1", "", ...sentence(plan.verdict)),
    element("div", "scroller", diagram(plan.root, reveal)),
    list("Notes", plan.notes),
    list("Assumptions", plan.assumptions),
  ];
}

function choice(id: string, label: string, plan: PlanPicture, fix: string | undefined, chosen: boolean): HTMLElement {
  const shuffles = countShuffles(plan.root);
  const count = shuffles === 0 ? "no shuffle" : shuffles === 1 ? "1 shuffle" : `${shuffles} shuffles`;
  const choose = () => {
    chosenFix = fix;
    draw();
  };
  const made = button(
    id,
    "choice",
    choose,
    element("span", "", ...sentence(label)),
    element("span", shuffles === 0 ? "count none" : "count", count),
  );
  made.ariaPressed = String(chosen);
  return made;
}

function copyButton({ text }: PlanPicture): HTMLElement {
  const made = button("copy", "action", copy, "Copy as text");
  made.ariaLive = "polite";
  function copy() {
    host.postMessage({ type: "copy", text });
    made.textContent = "Copied";
    setTimeout(() => (made.textContent = "Copy as text"), 1500);
  }
  return made;
}

function list(heading: string, items: readonly string[]): HTMLElement | false {
  const entries = items.map((item) => element("li", "", ...sentence(item)));
  return items.length > 0 && element("section", "", element("h2", "", heading), element("ul", "", ...entries));
}
