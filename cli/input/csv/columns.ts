// Maps a CSV header to the schema's fields. What is wrong with a column is reported here, once.
import { MAX_DEPTH } from "../../../schemas/values/json.ts";
import { MAX_COLUMNS } from "../limits.ts";
import { isIdColumn, isIgnoredOnPurpose, type TableContext } from "../options.ts";
import { quote } from "../report.ts";
import { fieldMeant, meantForCause, type UnfilledField } from "../values/meant.ts";
import { type Members, membersOf } from "../values/members.ts";
import type { Schema } from "../values/shape.ts";
import type { CsvRecord } from "./records.ts";

export interface CsvColumn {
  index: number;
  name: string;
  /** How messages name the column. */
  label: string;
  /** The field that it fills, if any. */
  path: string[] | undefined;
  isId: boolean;
}

export interface CsvHeader {
  /** Up to the last one that has a name. */
  columns: CsvColumn[];
  /** The fields that no column fills, and the columns that one of them may have been meant to have. */
  unfilled: UnfilledField[];
  strangers: CsvColumn[];
}

/** The field that a column's name stands for. `address.city` and `Address City` both reach into an object. */
export function pathOf(name: string, members: Members, depth = 0): string[] | undefined {
  if (name === "" || depth >= MAX_DEPTH) return undefined;
  const field = members.match(name);
  if (field !== undefined) return [field];
  for (const { index } of name.slice(0, 200).matchAll(/[^\p{L}\p{M}\p{N}]+/gu)) {
    const outer = members.match(name.slice(0, index));
    const inner = outer === undefined ? undefined : membersOf(members.fields.get(outer) ?? []);
    if (outer === undefined || !inner || (inner.others === "kept" && name[index] !== ".")) continue;
    const rest = pathOf(name.slice(index + 1).trim(), inner, depth + 1);
    if (rest) return [outer, ...rest];
  }
  return members.others === "kept" ? [name] : undefined;
}

/** Throws if the header has any problem. */
export function readHeader({ line, cells }: CsvRecord, { members, options, report }: TableContext): CsvHeader {
  const names = cells.slice(0, cells.findLastIndex(Boolean) + 1);
  if (names.length > MAX_COLUMNS) throw report.fatal({ line }, `the header has over ${MAX_COLUMNS} columns`);
  const columns = names.map((name, index) => {
    const isId = isIdColumn(name, options);
    const label = name ? `column ${index + 1} (${quote(name)})` : `column ${index + 1}`;
    const path = isId && members.match(name) === undefined ? undefined : pathOf(name, members);
    return { index, name, label, path, isId };
  });
  const problem = (column: CsvColumn, cause: string) => report.problem({ line, label: column.label }, cause);
  for (const [column, earlier] of overlaps(columns)) problem(column, `repeats ${earlier.label}; keep one`);

  const given = columns.flatMap(({ path }) => (path ? [path] : []));
  const absent = absentFields(members, given, [], true);
  const unfilled = absent.flatMap(({ name, schemas }) => schemas.map((schema): UnfilledField => [name, schema]));
  const fillsNoField = ({ name, path, isId }: CsvColumn) => name && !isId && !members.fields.has(path?.[0] ?? "");
  const strangers = columns.filter((column) => fillsNoField(column) && !isIgnoredOnPurpose(column.name, options));
  const misspelled = new Set<string>();
  for (const column of strangers) {
    const meant = fieldMeant(column.name, undefined, unfilled);
    if (meant) {
      misspelled.add(meant);
      problem(column, meantForCause(column.name, meant));
    } else if (isRefused(column.name, members)) problem(column, "is not a field of the mission's input; remove it");
  }
  for (const column of columns) if (fillsNoField(column) && !column.path) report.ignore(column.name);

  const found = `the header has ${names.slice(0, 12).map(quote).join(", ")}${names.length > 12 ? " and more" : ""}`;
  const hasId = columns.some(({ isId }) => isId);
  const missing = absent.filter(({ name, required }) => required && !misspelled.has(name)).map(({ name }) => name);
  if (options.idColumn !== undefined && !hasId) missing.push(`--id-column ${quote(options.idColumn)}`);
  if (missing.length > 0) report.problem({ line }, `there is no column for ${missing.join(", ")}; ${found}`);
  report.throwIfAny();
  if (given.length === 0 && members.fields.size > 0 && !hasId) {
    throw report.fatal({ line }, `no column is one of the fields ${[...members.fields.keys()].join(", ")}; ${found}`);
  }
  return { columns, unfilled, strangers };
}

/** Pairs of columns that have one name or fill one field, whole or in part. */
function* overlaps(columns: CsvColumn[]): Generator<[CsvColumn, CsvColumn]> {
  const whole = new Map<string, CsvColumn>();
  const partial = new Map<string, CsvColumn>();
  for (const column of columns.filter(({ name }) => name)) {
    const path = column.path ?? [column.isId ? "id" : column.name];
    const key = path.join("\0");
    const outerKeys = path.slice(1).map((_, index) => path.slice(0, index + 1).join("\0"));
    const earlier = partial.get(key) ?? [key, ...outerKeys].map((each) => whole.get(each)).find(Boolean);
    if (earlier) yield [column, earlier];
    whole.set(key, column);
    for (const outerKey of outerKeys) partial.set(outerKey, column);
  }
}

/** The fields that no column fills, with dotted names. */
function absentFields(
  members: Members,
  given: string[][],
  outer: string[],
  isOuterRequired: boolean,
): { name: string; schemas: Schema[]; required: boolean }[] {
  return [...members.fields].flatMap(([name, schemas]) => {
    const path = [...outer, name];
    const rests = given.filter(([first]) => first === name).map((each) => each.slice(1));
    if (rests.some((rest) => rest.length === 0)) return [];
    const required = isOuterRequired && members.required.includes(name);
    const inner = membersOf(schemas);
    if (rests.length > 0) return inner ? absentFields(inner, rests, path, required) : [];
    const parts = [...(inner?.fields ?? [])].map(([part, schemas]) => ({
      name: [...path, part].join("."),
      schemas,
      required: false,
    }));
    return [...parts, { name: path.join("."), schemas, required }];
  });
}

function isRefused(name: string, members: Members): boolean {
  const [first = "", ...rest] = name.split(".", MAX_DEPTH);
  const inner = rest.length > 0 ? membersOf(members.fields.get(members.match(first) ?? "") ?? []) : undefined;
  return inner ? isRefused(rest.join("."), inner) : members.others === "refused";
}
