// Checks each row against the plan's input schema and spools it under its mission id.
import type { z } from "zod";
import { messageOf } from "../../schemas/errors.ts";
import { canonical } from "../../schemas/json.ts";
import { derivedId, readId } from "./ids.ts";
import { quote, type Report } from "./report.ts";
import type { Spool } from "./spool.ts";
import { convert } from "./values/convert.ts";
import { type Findings, noFindings, refuse } from "./values/findings.ts";
import { DecimalMarks } from "./values/marks.ts";
import type { Path, RawRow } from "./values/raw.ts";

const PROGRESS_ROWS = 10_000;

export async function checkRows(
  rows: AsyncIterable<RawRow>,
  schema: z.ZodType,
  { spool, report, onProgress }: { spool: Spool; report: Report; onProgress?(rowsChecked: number): void },
): Promise<void> {
  const marks = new DecimalMarks(report);
  let checked = 0;
  for await (const row of rows) {
    const found = noFindings();
    const input = typeRow(row, schema, found);
    if (row.id) spoolAsGiven(row.id, row.line, input, spool, report);
    else if (found.problems.length === 0) spoolAsDerived(row.line, input, spool, report);
    for (const { path, cause } of found.problems) report.problem({ line: row.line, label: row.labelOf(path) }, cause);
    for (const path of found.ignored) report.ignore(path.filter((step) => typeof step === "string").join("."));
    marks.observe(row, found.marks);
    if (++checked % PROGRESS_ROWS === 0) onProgress?.(checked);
  }
  marks.settle();
  report.throwIfAny();
  if (checked % PROGRESS_ROWS !== 0) onProgress?.(checked);
}

/** The row's input as canonical JSON. */
function typeRow(row: RawRow, schema: z.ZodType, found: Findings): string {
  try {
    const input = convert(row.value, schema, [], found);
    // Written before the schema sees it, because a transform may change what it is given.
    const text = canonical(input);
    const unconverted = found.problems.map(({ path }) => path);
    for (const issue of schema.safeParse(input).error?.issues ?? []) {
      const path = issue.path.map((step) => (typeof step === "number" ? step : String(step)));
      if (!unconverted.some((known) => overlap(known, path))) refuse(found, path, describe(issue, path, input));
    }
    return text;
  } catch (error) {
    // A refinement or a transform threw. If a value was not converted, that is the likely reason.
    if (found.problems.length === 0) refuse(found, [], messageOf(error));
    return "null";
  }
}

function overlap(left: Path, right: Path): boolean {
  return left.every((step, index) => index >= right.length || step === right[index]);
}

function describe(issue: z.core.$ZodIssue, path: Path, input: unknown): string {
  const value = path.reduce((outer, step) => (outer as Record<string | number, unknown> | undefined)?.[step], input);
  if (typeof value === "string") return `${issue.message} (found ${quote(value)})`;
  return typeof value === "number" ? `${issue.message} (found ${value})` : issue.message;
}

/** A row with other problems is spooled too, so that a repeat of its id is reported along with them. */
function spoolAsGiven(given: NonNullable<RawRow["id"]>, line: number, input: string, spool: Spool, report: Report) {
  const place = { line, label: given.label };
  const reading = readId(given.value);
  if ("cause" in reading) return report.problem(place, reading.cause);
  const earlier = spool.add({ id: reading.id, line, input });
  if (earlier !== undefined) report.problem(place, taken(reading.id, earlier));
}

function spoolAsDerived(line: number, input: string, spool: Spool, report: Report): void {
  const first = derivedId(input);
  if (spool.add({ id: first, line, input }) === undefined) return;
  const id = `${first}-${spool.repeat(first)}`;
  const earlier = spool.add({ id, line, input });
  if (earlier !== undefined) report.problem({ line }, taken(id, earlier));
}

function taken(id: string, line: number): string {
  return `the id ${quote(id)} is also on line ${line}; give each row its own`;
}
