// What the user says of the rows that Pawl cannot tell from earlier ones: `--new` and `--edits`.
import { InvalidArgumentError } from "commander";
import { counted } from "../../../reports/pages/figures.ts";
import { InputError } from "../../../schemas/errors.ts";

const MAX_LISTED = 20;

type LineRanges = [first: number, last: number][];

/** `true` stands for every row in doubt that the other flag does not name. */
export interface Answers {
  new?: LineRanges | true | undefined;
  edits?: LineRanges | true | undefined;
}

export interface Doubts {
  /** The lines of rows that have an earlier row's input, but not its other cells or its id. */
  lookalikes: number[];
  /** The lines of rows that match nothing, in a file from which earlier rows are gone. */
  changed: number[];
  /** The missions of some of the rows that are gone. */
  gone: string[];
  goneCount: number;
}

export function lineRanges(text: string): LineRanges {
  if (!/^\d+(-\d+)?(,\d+(-\d+)?)*$/.test(text)) throw new InvalidArgumentError("Give line numbers, such as 7,12-15.");
  return text.split(",").map((range) => {
    const [first = 0, last = first] = range.split("-").map(Number);
    return [first, last];
  });
}

export function isNamed(line: number, answer: Answers["new"]): boolean {
  return Array.isArray(answer) && answer.some(([first, last]) => first <= line && line <= last);
}

export function answerFor(line: number, answers: Answers): keyof Answers | undefined {
  const [isNew, isEdit] = [isNamed(line, answers.new), isNamed(line, answers.edits)];
  if ((isNew && isEdit) || (answers.new === true && answers.edits === true))
    throw new InputError(`Line ${line} cannot be both new and an edit. Give the lines to --new or to --edits.`);
  if (isNew || isEdit) return isNew ? "new" : "edits";
  if (answers.new === true) return "new";
  return answers.edits === true ? "edits" : undefined;
}

/** Throws unless every row in doubt has an answer, and the answers can be true. */
export function checkAnswers(file: string, doubts: Doubts, answers: Answers): void {
  const unanswered = (lines: number[]) => lines.filter((line) => !answerFor(line, answers));
  const [lookalikes, changed] = [unanswered(doubts.lookalikes), unanswered(doubts.changed)];
  const gone = `${counted(doubts.goneCount, "row")} that ran with this file's others`;
  const edits = doubts.changed.filter((line) => answerFor(line, answers) === "edits");
  if (edits.length > doubts.goneCount) {
    throw new InputError(
      `${file} lacks only ${gone}, so ${linesOf(edits)} cannot all be edits. Nothing was started. ` +
        "Give the lines of the edits to --edits, and add --new for the rest.",
    );
  }
  if (lookalikes.length + changed.length === 0) return;
  const message = [`${file} may repeat rows that have run, so no mission was started.`];
  if (lookalikes.length > 0) {
    message.push(`  ${linesOf(lookalikes)}: an earlier row had the same input, but another id or other ignored cells.`);
  }
  if (changed.length > 0) {
    const missions = `${doubts.gone.join("; ")}${doubts.goneCount > doubts.gone.length ? " and more" : ""}`;
    message.push(`  ${linesOf(changed)}: not seen before, while the file no longer has ${gone} (${missions}).`);
  }
  message.push(
    "Say which they are. Leave out LINES to mean all of them:",
    "  --edits [LINES]   these stand for rows that have run, and are not run",
    "  --new [LINES]     these are new, and run",
    "  --id-column NAME  if a column, such as a ticket number, tells the rows apart",
    "To see an earlier row and its outcome: pawl explain MISSION. If it was refused, its correction is --new. If it still",
    "waits, it keeps its old values: correct it with pawl change, or cancel it and give its correction as --new.",
  );
  throw new InputError(message.join("\n"));
}

/** In the form that the flags take. */
function linesOf(lines: number[]): string {
  const ranges: LineRanges = [];
  for (const line of lines.toSorted((a, b) => a - b)) {
    const open = ranges.at(-1);
    if (open && line <= open[1] + 1) open[1] = line;
    else ranges.push([line, line]);
  }
  const listed = ranges.slice(0, MAX_LISTED).map(([first, last]) => (first === last ? first : `${first}-${last}`));
  const more = ranges.length > MAX_LISTED ? ` and more, ${counted(lines.length, "row")} in all` : "";
  return `${lines.length === 1 ? "line" : "lines"} ${listed.join(",")}${more}`;
}
