// The script of the plan panel's page.
import type { PlanFix, PlanPicture, PlanReport, Source } from "../../../server/src/lsp/protocol.ts";
import { diagram } from "./diagram.ts";
import { button, element, sentence } from "./dom.ts";
import { countShuffles } from "./layout.ts";
import type { FromPanel, ToPanel } from "./messages.ts";

declare function acquireVsCodeApi(): {
  postMessage(message: FromPanel): void;
  getState(): { compact: boolean } | undefined;
  setState(state: { compact: boolean }): void;
};

const host = acquireVsCodeApi();
const reveal = (location: Source) => host.postMessage({ type: "reveal", location });

let shown: { report: PlanReport; place: string } | undefined;
let outdated = false;
let compact = host.getState()?.compact ?? false;
/** The title of the fix whose plan is on show. */
let chosenFix: string | undefined;

window.addEventListener("message", ({ data }: MessageEvent<ToPanel>) => {
  outdated = data.type === "outdated";
  const isAnotherPlan = data.type === "plan" && (!shown || data.isNew);
  if (data.type === "plan") shown = data;
  if (isAnotherPlan) chosenFix = undefined;
  draw();
  if (isAnotherPlan) scrollToRoot();
});
host.postMessage({ type: "ready" });

function draw(): void {
  const focused = document.activeElement?.id;
  const { scrollLeft, scrollTop } = document.querySelector(".scroller") ?? { scrollLeft: 0, scrollTop: 0 };
  const warning = outdated && element("p", "outdated", "The code has no plan at this place now.");
  const main = element("main", "", warning, ...(shown ? page(shown) : []));
  main.classList.toggle("faded", outdated);
  main.classList.toggle("compact", compact);
  document.body.replaceChildren(main);
  document.querySelector(".scroller")?.scrollTo(scrollLeft, scrollTop);
  if (focused && document.hasFocus()) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** A wide plan has its root in the middle. */
function scrollToRoot(): void {
  const scroller = document.querySelector(".scroller");
  scroller?.scrollTo((scroller.scrollWidth - scroller.clientWidth) / 2, 0);
}

function page({ report, place }: { report: PlanReport; place: string }): (HTMLElement | false)[] {
  const fix = report.fixes.find(({ title }) => title === chosenFix);
  const plan = fix?.plan ?? report.current;
  return [
    element(
      "header",
      "",
      button("place", "link", () => reveal(report.location), place),
      fix?.edit && applyButton(fix),
      compactButton(),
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
    element(
      "div",
      "scroller",
      diagram(plan.root, reveal),
      list("Notes", plan.notes),
      list("Assumptions", plan.assumptions),
    ),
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

function applyButton({ title }: PlanFix): HTMLElement {
  return button("apply", "action primary", () => host.postMessage({ type: "apply", title }), "Apply this fix");
}

function compactButton(): HTMLElement {
  const made = button("compact", "action", toggle, "Compact");
  made.title = "Show only the operators' names, to see more of a large plan";
  made.ariaPressed = String(compact);
  function toggle() {
    compact = !compact;
    host.setState({ compact });
    draw();
    scrollToRoot();
  }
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
