// The style of a chart, which both a report file and the console need.

export const CHART_STYLE = `
.chart { width: 100%; height: auto; font: 12px system-ui, sans-serif; }
.chart text { fill: currentColor; }
.chart .heading { font-size: 14px; font-weight: 600; }
.chart .minor { opacity: 0.7; }
.chart .rule { stroke: currentColor; opacity: 0.15; }
.chart .whisker { stroke: currentColor; fill: none; stroke-width: 1.5; }
.chart .line { stroke: currentColor; fill: none; stroke-width: 2; stroke-linejoin: round; }
.chart .mark { fill: currentColor; }
.chart .series-0 { color: light-dark(#0072b2, #56b4e9); }
.chart .series-1 { color: light-dark(#d55e00, #ff8f4d); }
.chart .series-2 { color: light-dark(#008a63, #2fd1a0); }
.chart .series-3 { color: light-dark(#7b4fc9, #c3a3ff); }
.chart .series-4 { color: light-dark(#9a7400, #f0d442); }
.chart .series-5 { color: light-dark(#c2458a, #f58ac0); }
.chart .series-6 { color: inherit; }`;
