// Places a plan on a plane, from top to bottom. Steps that may run at once stand side by side, and a step that opens
// blocks is a box round them.
import type { Step, StepGraph } from "../shapes.ts";

export const NODE = { width: 188, height: 46 };
const GAP = { x: 14, y: 24 };
const PADDING = 12;
const CAPTION_HEIGHT = 24;

type Point = { x: number; y: number };
type Size = { width: number; height: number };

export interface GraphLayout extends Size {
  /** A box comes before those inside it. */
  boxes: (Point & Size & { step: number })[];
  captions: (Point & { width: number; text: string })[];
  /** Each runs from the foot of one step to the head of one that follows it. */
  edges: Point[][];
}

export function lanesOf(step: Step | undefined): { block: number; caption?: string }[] {
  if (!step) return [];
  if (step.kind === "fork") return step.blocks.map((block) => ({ block }));
  if (step.kind !== "branch") return "block" in step ? [{ block: step.block }] : [];
  const cases = step.cases.map(({ block, equals }) => ({ block, caption: `if ${equals}` }));
  return step.otherwise === null ? cases : [...cases, { block: step.otherwise, caption: "otherwise" }];
}

/** The step, and every step inside it. */
export function stepsIn(plan: StepGraph, id: number): number[] {
  const inner = lanesOf(plan.steps[id]).flatMap(({ block }) => plan.blocks[block]?.steps ?? []);
  return [id, ...inner.flatMap((other) => stepsIn(plan, other))];
}

/** A step's place in a row, or the place through which an edge passes that row. */
interface Slot {
  layout: GraphLayout;
  row: number;
  /** The slots of the row above that lead to it. */
  from: Slot[];
  x: number;
}

export function layOut(plan: StepGraph, block = 0): GraphLayout {
  const rows = rowsOf(plan, plan.blocks[block]?.steps ?? []);
  const widthOf = (row: Slot[]) => row.reduce((sum, { layout }) => sum + layout.width + GAP.x, -GAP.x);
  const whole = blank(Math.max(0, ...rows.map(widthOf)), 0);
  const feet = new Map<Slot, Point[]>();
  for (const row of rows) {
    const top = whole.height === 0 ? 0 : whole.height + GAP.y;
    whole.height = top + Math.max(...row.map(({ layout }) => layout.height));
    // Each stands near what it follows, so that few edges cross.
    const pull = ({ from }: Slot) => from.reduce((sum, { x }) => sum + x / from.length, 0);
    let left = (whole.width - widthOf(row)) / 2;
    for (const slot of row.sort((a, b) => pull(a) - pull(b))) {
      const { layout, from } = slot;
      const at = (y: number) => ({ x: slot.x, y });
      slot.x = left + layout.width / 2;
      place(whole, layout, left, top);
      left += layout.width + GAP.x;
      const arriving = from.map((source) => [...(feet.get(source) ?? []), at(top)]);
      const passing = layout.boxes.length === 0;
      if (!passing) whole.edges.push(...arriving);
      feet.set(slot, [...(passing ? arriving.flat() : [at(top + layout.height)]), at(whole.height)]);
    }
  }
  return whole;
}

function rowsOf(plan: StepGraph, ids: number[]): Slot[][] {
  const rows: Slot[][] = [];
  const placed = new Map<number, { slot: Slot; earlier: Set<number> }>();
  function add(layout: GraphLayout, row: number, from: Slot[]): Slot {
    const slot = { layout, row, from, x: 0 };
    rows[row] = [...(rows[row] ?? []), slot];
    return slot;
  }
  for (const id of ids) {
    const after = [...new Set(plan.steps[id]?.after)];
    const implied = new Set(after.flatMap((other) => [...(placed.get(other)?.earlier ?? [])]));
    const sources = after.filter((other) => !implied.has(other)).flatMap((other) => placed.get(other)?.slot ?? []);
    const row = Math.max(0, ...sources.map((source) => source.row + 1));
    const reach = (slot: Slot): Slot => (slot.row === row - 1 ? slot : reach(add(blank(0, 0), slot.row + 1, [slot])));
    placed.set(id, {
      slot: add(layOutStep(plan, id), row, sources.map(reach)),
      earlier: new Set([...implied, ...after]),
    });
  }
  return rows;
}

function layOutStep(plan: StepGraph, id: number): GraphLayout {
  const lanes = lanesOf(plan.steps[id])
    .map(({ block, caption }) => ({ caption, layout: layOut(plan, block) }))
    .filter(({ layout }) => layout.boxes.length > 0);
  const whole = blank(NODE.width, NODE.height);
  let left = PADDING;
  for (const { caption, layout } of lanes) {
    const top = NODE.height + (caption ? CAPTION_HEIGHT : 0);
    if (caption) whole.captions.push({ x: left, y: NODE.height, width: layout.width, text: caption });
    place(whole, layout, left, top);
    left += layout.width + PADDING;
    whole.width = left;
    whole.height = Math.max(whole.height, top + layout.height + PADDING);
  }
  whole.boxes.unshift({ step: id, x: 0, y: 0, width: whole.width, height: whole.height });
  return whole;
}

function blank(width: number, height: number): GraphLayout {
  return { width, height, boxes: [], captions: [], edges: [] };
}

function place(whole: GraphLayout, part: GraphLayout, left: number, top: number): void {
  const moved = <Thing extends Point>(thing: Thing) => ({ ...thing, x: thing.x + left, y: thing.y + top });
  whole.boxes.push(...part.boxes.map(moved));
  whole.captions.push(...part.captions.map(moved));
  whole.edges.push(...part.edges.map((edge) => edge.map(moved)));
}
