// The figures as a table, with a column for each model.
import type { Figures } from "./measure.ts";

type Row = [label: string, cell: (figures: Figures) => string | number];

const chances = (values: number[]) => values.map((value) => value.toFixed(3)).join(" ");

export function table(models: Figures[]): string {
  const rules = [...new Set(models.flatMap(({ stoppedByRule }) => Object.keys(stoppedByRule)))].sort();
  const rows: Row[] = [
    ["", (model) => model.run],
    ["Episodes", (model) => model.episodes],
    ["  right database, no rules", (model) => model.right],
    ["  right database, with rules", (model) => model.rightWithRules],
    ["  pass^1 and up, no rules", (model) => chances(model.passK)],
    ["  pass^1 and up, with rules", (model) => chances(model.passKWithRules)],
    ["Episodes of tasks never corrected", (model) => model.undisputed.episodes],
    ["  right database, no rules", (model) => model.undisputed.right],
    ["  right database, with rules", (model) => model.undisputed.rightWithRules],
    ["Writes", (model) => model.writes],
    ["  in the ground truth, yet stopped", (model) => model.groundTruthStopped],
    ["  wrong", (model) => model.wrongWrites],
    ["    rejected by the store or its schema", (model) => model.wrongRejectedByStore],
    ["    stopped by the council", (model) => model.wrongStopped],
    ["    seen by no rule", (model) => model.wrongUnseen],
    ["      yet moot, as an earlier one was stopped", (model) => model.wrongUnseenButMoot],
    ["  accepted or rejected unlike the recording", (model) => model.unlikeRecording],
    ["Stopped, by rule (wrong / ground truth)", () => ""],
    ...rules.map((rule): Row => {
      return [`  ${rule}`, ({ stoppedByRule: { [rule]: hits } }) => `${hits?.wrong ?? 0} / ${hits?.groundTruth ?? 0}`];
    }),
    ["Corrected ground-truth writes stopped", (model) => `${model.correctedStopped} of ${model.correctedWrites}`],
  ];
  const columns = [rows.map(([label]) => label), ...models.map((model) => rows.map(([, cell]) => String(cell(model))))];
  const padded = columns.map((cells) => {
    const width = Math.max(...cells.map((cell) => cell.length));
    return cells.map((cell) => cell.padEnd(width + 3));
  });
  const lines = rows.map((_, row) => padded.map((cells) => cells[row]).join(""));
  return lines.map((line) => line.trimEnd()).join("\n");
}
