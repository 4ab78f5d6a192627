// Places a plan on a grid. Every leaf has a column and an operator spans those of its leaves, so no edges cross.
// The root is on top, as in `explain()`. An exchange sits below the whole stage that reads it.
import type { PlanOperator } from "../../../server/src/lsp/protocol.ts";

/** Rows and columns count from 0, and both ends are included. */
export interface Area {
  firstRow: number;
  lastRow: number;
  firstColumn: number;
  lastColumn: number;
}

/** An operator is drawn in the last row of its area. The rows above hold the edge to its parent. */
export interface Cell extends Area {
  readonly operator: PlanOperator;
  readonly parent: Cell | undefined;
  readonly children: Cell[];
}

export interface Layout {
  /** In the order of `explain()`. */
  readonly cells: Cell[];
  /** Each after the stages that it reads. */
  readonly stages: Area[];
  readonly columns: number;
}

export function layOut(root: PlanOperator): Layout {
  const cells: Cell[] = [];
  const stages: Area[] = [];
  let columns = 0;

  function place(operator: PlanOperator, parent: Cell | undefined, stageEnd: number): Cell {
    const firstRow = parent ? parent.lastRow + 1 : 0;
    const lastRow = operator.exchange ? Math.max(firstRow, stageEnd + 1) : firstRow;
    const cell: Cell = { operator, parent, children: [], firstRow, lastRow, firstColumn: columns, lastColumn: 0 };
    cells.push(cell);

    const startsStage = !operator.exchange && (!parent || parent.operator.exchange !== undefined);
    const end = startsStage ? firstRow + stageHeight(operator) - 1 : stageEnd;
    for (const child of operator.children) cell.children.push(place(child, cell, end));
    if (operator.children.length === 0) columns++;
    cell.lastColumn = columns - 1;
    if (startsStage) stages.push({ firstRow, lastRow: end, firstColumn: cell.firstColumn, lastColumn: columns - 1 });
    return cell;
  }

  place(root, undefined, -1);
  return { cells, stages, columns };
}

function stageHeight(operator: PlanOperator): number {
  return operator.exchange ? 0 : 1 + Math.max(0, ...operator.children.map(stageHeight));
}

export function countShuffles(operator: PlanOperator): number {
  return operator.children.reduce((sum, child) => sum + countShuffles(child), operator.exchange === "shuffle" ? 1 : 0);
}
