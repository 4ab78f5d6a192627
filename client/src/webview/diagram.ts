import type { PlanOperator, Source } from "../../../server/src/lsp/protocol.ts";
import { button, element, sentence } from "./dom.ts";
import { type Area, type Cell, layOut } from "./layout.ts";

/** The plan as boxes. Tab visits them in the order of `explain()`; the arrow keys follow the edges. */
export function diagram(root: PlanOperator, reveal: (location: Source) => void): HTMLElement {
  const { cells, stages, columns } = layOut(root);
  const cards = new Map(cells.map((cell, index) => [cell, card(`operator-${index}`, cell.operator, reveal)]));
  const grid = element("div", "diagram");
  grid.role = "group";
  grid.ariaLabel = "Physical plan";
  grid.style.setProperty("--columns", String(columns));

  stages.forEach((stage, index) => grid.append(placed(element("div", "stage", `Stage ${index + 1}`), stage)));
  for (const [cell, box] of cards) {
    box.addEventListener("keydown", (event) => {
      const next = neighbour(cell, event.key, cells);
      if (!next) return;
      event.preventDefault();
      cards.get(next)?.focus();
    });
    const fromParent = element("div", cell.parent ? `edge up ${siblingPosition(cell)}` : "gap");
    const isLowered = cell.lastRow > cell.firstRow;
    if (isLowered) grid.append(placed(fromParent, { ...cell, lastRow: cell.lastRow - 1 }));
    const edgeUp = isLowered ? element("div", "edge") : fromParent;
    const edgeDown = element("div", cell.children.length > 0 ? "edge" : "gap");
    const content = element("div", `cell ${stagePosition(cell)}`, edgeUp, box, edgeDown);
    grid.append(placed(content, { ...cell, firstRow: cell.lastRow }));
  }
  return grid;
}

function card(id: string, operator: PlanOperator, reveal: (location: Source) => void): HTMLButtonElement {
  const { name, detail, reason, exchange, location, place } = operator;
  const box = button(
    id,
    `operator ${exchange ?? family(name)}`,
    () => reveal(location),
    element("span", "heading", element("span", "name", name), element("span", "line", place)),
    detail !== "" && element("span", "detail", detail),
    reason !== undefined && element("span", "reason", ...sentence(reason)),
  );
  box.title = [`${name} ${detail}`, reason ?? []].flat().join("\n\n");
  return box;
}

function family(name: string): string {
  if (/Join|Cartesian/.test(name)) return "join";
  return /Scan|Range/.test(name) ? "scan" : "";
}

function placed(box: HTMLElement, { firstRow, lastRow, firstColumn, lastColumn }: Area): HTMLElement {
  box.style.gridArea = `${firstRow + 1} / ${firstColumn + 1} / ${lastRow + 2} / ${lastColumn + 2}`;
  return box;
}

function stagePosition({ operator, parent }: Cell): string {
  if (operator.exchange) return "between-stages";
  return !parent || parent.operator.exchange ? "stage-top" : "";
}

function siblingPosition(cell: Cell): string {
  const siblings = cell.parent?.children ?? [];
  return `${siblings[0] === cell ? "" : "joins-left"} ${siblings.at(-1) === cell ? "" : "joins-right"}`;
}

function neighbour(cell: Cell, key: string, cells: readonly Cell[]): Cell | undefined {
  const nearest = (side: Cell[]) =>
    side.sort((a, b) => Math.abs(a.lastRow - cell.lastRow) - Math.abs(b.lastRow - cell.lastRow))[0];
  switch (key) {
    case "ArrowUp":
      return cell.parent;
    case "ArrowDown":
      return cell.children[0];
    case "ArrowLeft":
      return nearest(cells.filter((other) => other.lastColumn === cell.firstColumn - 1));
    case "ArrowRight":
      return nearest(cells.filter((other) => other.firstColumn === cell.lastColumn + 1));
    default:
      return undefined;
  }
}
