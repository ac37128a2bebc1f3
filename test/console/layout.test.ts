import fc from "fast-check";
import { expect, test } from "vitest";
import { layOut, stepsIn } from "../../console/graph/layout.ts";

/** A block is a list of steps. Each waits for some earlier ones, and may fork into blocks of its own. */
const { block: blocks } = fc.letrec((tie) => ({
  block: fc.array(
    fc.record({
      waits: fc.array(fc.boolean(), { minLength: 5, maxLength: 5 }),
      inner: fc.oneof({ maxDepth: 2 }, fc.constant([]), fc.array(tie("block"), { maxLength: 2 })),
    }),
    { maxLength: 6 },
  ),
}));

function drawing(root) {
  const plan = { steps: [], blocks: [] };
  function add(block) {
    const steps = [];
    const number = plan.blocks.push({ steps }) - 1;
    for (const { waits, inner } of block) {
      const step = { kind: "fork", after: steps.filter((_, place) => waits[place]), blocks: [] };
      steps.push(plan.steps.push(step) - 1);
      step.blocks = inner.map(add);
    }
    return number;
  }
  add(root);
  return plan;
}

const apart = (a, b) => a.x + a.width <= b.x || b.x + b.width <= a.x || a.y + a.height <= b.y || b.y + b.height <= a.y;
const holds = (a, b) => a.x <= b.x && a.y <= b.y && a.x + a.width >= b.x + b.width && a.y + a.height >= b.y + b.height;

test("every step is drawn once, inside the step that opens it, and clear of all others", () => {
  const property = fc.property(blocks.map(drawing), (plan) => {
    const { boxes, width, height } = layOut(plan);
    expect(boxes.map(({ step }) => step).sort((a, b) => a - b)).toEqual([...plan.steps.keys()]);
    for (const [place, box] of boxes.entries()) {
      const inner = stepsIn(plan, box.step);
      const placed = (other) => (inner.includes(other.step) ? holds(box, other) : apart(box, other));
      expect(holds({ x: 0, y: 0, width, height }, box) && boxes.slice(place + 1).every(placed)).toBe(true);
    }
  });
  fc.assert(property, { seed: 8, numRuns: 60 });
});

test("the arrows lead to a step from exactly the steps that it waits for, directly or not", () => {
  const property = fc.property(blocks.map(drawing), (plan) => {
    const { boxes, edges } = layOut(plan);
    const stepAt = ({ x, y }, share) =>
      boxes.find((box) => Math.abs(box.x + box.width / 2 - x) < 0.01 && box.y + share * box.height === y).step;
    const arrows = edges.map((edge) => ({ from: stepAt(edge[0], 1), to: stepAt(edge.at(-1), 0) }));
    const closure = (step, before) => before(step).flatMap((other) => [other, ...closure(other, before)]);
    for (const step of plan.steps.keys()) {
      const drawn = closure(step, (each) => arrows.filter(({ to }) => to === each).map(({ from }) => from));
      expect(new Set(drawn)).toEqual(new Set(closure(step, (each) => plan.steps[each].after)));
    }
  });
  fc.assert(property, { seed: 8, numRuns: 60 });
});
