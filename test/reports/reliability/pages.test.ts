import { expect, test } from "vitest";
import { evenAxis, fittingAxis } from "../../../reports/pages/axis.ts";
import { compact, figure, percent } from "../../../reports/pages/figures.ts";
import { html } from "../../../reports/pages/html.ts";
import { textLines } from "../../../reports/pages/text.ts";
import type { Document } from "../../../schemas/pages/document.ts";

function documentSaying(text: string, points: [number, number][] = [[1, 0.5]]): Document {
  const series = [{ name: text, points }];
  const charts = [
    { kind: "lines", title: text, xLabel: text, yLabel: text, unit: "number", series },
    { kind: "bars", title: text, bars: [{ name: text, value: 0.5, low: 0.4, high: 0.6 }] },
  ] as const;
  const tables = [{ columns: [text, "n"], rows: [[text, "1,000"]] }];
  return { title: text, summary: [text], sections: [{ title: text, notes: [text], charts: [...charts], tables }] };
}

test("a name stays text wherever a page shows it", () => {
  const tags = (text: string) => html(documentSaying(text)).match(/<[^>\s]+|\s[\w-]+="/g);
  expect(tags(`<b>R&D</b> "x" y='z'`)).toEqual(tags("plain"));
  expect(html(documentSaying("a\u202eb"))).not.toContain("\u202e");
});

test("a chart with no points, one point or only zeros is still drawn with numbers", () => {
  for (const points of [[], [[1, 0]], [[1, 1e12]]] as [number, number][][]) {
    expect(html(documentSaying("x", points))).not.toMatch(/NaN|Infinity/);
  }
});

test("an axis ends on a round number, and turns logarithmic where values span powers of ten", () => {
  expect(evenAxis([3, 68.5]).ticks).toEqual([0, 20, 40, 60, 80]);
  expect(evenAxis([1, 2], 1).ticks).toEqual([0, 1, 2]);
  const wide = fittingAxis([1, 900]);
  expect([wide.ticks, wide.place(10)]).toEqual([[1, 10, 100, 1000], 1 / 3]);
});

test("a rate is never rounded to certainty", () => {
  expect([0, 1e-9, 0.9044, 0.9996, 1 - 1e-9, 1].map(percent).join(" ")).toBe("0.0% <0.01% 90.4% 99.96% >99.99% 100.0%");
  expect([figure(1234567.891, 1), compact(1_500), figure(null)]).toEqual(["1,234,567.9", "1.5k", "-"]);
});

test("in a terminal, words are set left and figures right", () => {
  expect(textLines(documentSaying("name")).slice(-2)).toEqual(["  name      n", "  name  1,000"]);
});
