// Draws a chart as an SVG tree. Colours come from CHART_STYLE by class, so a page may forbid inline styles.

import type { BarChart, Chart, LineChart } from "../../schemas/pages/document.ts";
import { type Element, element } from "../../schemas/pages/element.ts";
import { evenAxis, fittingAxis } from "./axis.ts";
import { compact, percent } from "./figures.ts";

const WIDTH = 520;
/** Lines differ in dash as well as colour, so that they can be told apart in print, or where one covers another. */
const DASHES = ["none", "none", "7 4", "2 4", "10 3 2 3", "4 7", "none"];

export function draw(chart: Chart): Element {
  return chart.kind === "lines" ? drawLines(chart) : drawBars(chart);
}

function drawLines({ title, xLabel, yLabel, unit, series }: LineChart): Element {
  const [left, right, top, bottom] = [58, WIDTH - 16, 36, 256];
  const points = series.flatMap((line) => line.points);
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  const xAxis = fittingAxis(xs, 1);
  const yAxis = unit === "share" ? evenAxis(ys) : fittingAxis(ys);
  const xAt = (x: number) => rounded(left + xAxis.place(x) * (right - left));
  const yAt = (y: number) => rounded(bottom - yAxis.place(y) * (bottom - top));
  const yText = (y: number) => (unit === "share" ? `${compact(y * 100)}%` : compact(y));
  const scaled = (name: string, { logarithmic }: typeof xAxis) => (logarithmic ? `${name} (log scale)` : name);

  const lines = series.map(({ name, points: own }, index) => {
    const style = index % DASHES.length;
    const stroke = { class: "line", "stroke-dasharray": DASHES[style] ?? "none" };
    const [keyX, keyY] = [left + (index % 3) * 152, bottom + 60 + Math.floor(index / 3) * 18];
    const marks = own.map(([x, y]) =>
      element(
        "circle",
        { class: "mark", cx: xAt(x), cy: yAt(y), r: own.length > 1 ? 2.2 : 5 },
        tip(`${name}: ${yText(y)} at ${x}`),
      ),
    );
    const drawn = element(
      "g",
      { class: `series-${style}` },
      element("polyline", { ...stroke, points: own.map(([x, y]) => `${xAt(x)},${yAt(y)}`).join(" ") }),
      element("path", { ...stroke, d: `M${keyX} ${keyY - 4}h26` }),
      ...marks,
    );
    return element("g", {}, drawn, label(name, keyX + 32, keyY, "start", 19));
  });
  const turned = { class: "minor", transform: `translate(12 ${(top + bottom) / 2}) rotate(-90)` };
  return frame(title, bottom + 54 + Math.ceil(series.length / 3) * 18, [
    ...yAxis.ticks.map((y) => element("path", { class: "rule", d: `M${left} ${yAt(y)}H${right}` })),
    ...yAxis.ticks.map((y) => tick(yText(y), left - 6, yAt(y) + 4, "end")),
    ...xAxis.ticks.map((x) => tick(compact(x), xAt(x), bottom + 17, "middle")),
    tick(scaled(xLabel, xAxis), (left + right) / 2, bottom + 35, "middle"),
    element("text", { ...turned, "text-anchor": "middle" }, scaled(yLabel, yAxis)),
    ...lines,
  ]);
}

function drawBars({ title, bars }: BarChart): Element {
  const [left, right, top, rowHeight] = [186, WIDTH - 62, 34, 24];
  const bottom = top + bars.length * rowHeight;
  const xAt = (share: number) => rounded(left + share * (right - left));
  const rows = bars.map(({ name, value, low, high }, index) => {
    const y = top + (index + 0.5) * rowHeight;
    return element(
      "g",
      {},
      tip(`${name}: ${percent(value)}, from ${percent(low)} to ${percent(high)}`),
      label(name, left - 8, y + 4, "end", 26),
      element("rect", { class: "mark series-0 minor", x: left, y: y - 7, width: xAt(value) - left, height: 14 }),
      element("path", { class: "whisker", d: `M${xAt(low)} ${y - 4}v8m0 -4H${xAt(high)}m0 -4v8` }),
      label(percent(value), WIDTH - 4, y + 4, "end", 8),
    );
  });
  const grid = [0, 0.25, 0.5, 0.75, 1].flatMap((share) => [
    element("path", { class: "rule", d: `M${xAt(share)} ${top}V${bottom}` }),
    tick(`${share * 100}%`, xAt(share), bottom + 16, "middle"),
  ]);
  return frame(title, bottom + 24, [...grid, ...rows]);
}

function frame(title: string, height: number, parts: Element[]): Element {
  const attributes = { class: "chart", viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": title };
  const heading = element("text", { class: "heading", x: 0, y: 16 }, title);
  return { tag: "svg", attributes, children: [heading, ...parts] };
}

function label(text: string, x: number, y: number, anchor: string, room: number): Element {
  const letters = [...text];
  const shown = letters.length > room ? `${letters.slice(0, room - 1).join("")}…` : text;
  return element("text", { x, y, "text-anchor": anchor }, shown);
}

function tick(text: string, x: number, y: number, anchor: string): Element {
  return element("text", { class: "minor", x, y, "text-anchor": anchor }, text);
}

const tip = (text: string) => element("title", {}, text);
const rounded = (position: number) => Math.round(position * 10) / 10;
