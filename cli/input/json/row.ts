// Makes a row of a JSON value.
import { isIdColumn, type ReadContext } from "../options.ts";
import { quote } from "../report.ts";
import type { Members } from "../values/members.ts";
import { isRawObject, type Path, type Raw, type RawRow } from "../values/raw.ts";
import { parseJson } from "./parse.ts";

/** Undefined, with a problem reported, when the text is not a row. */
export function parseRow(text: string, line: number, context: ReadContext): RawRow | undefined {
  const parsed = parseJson(text);
  if ("value" in parsed) return rowOf(parsed.value, line, context);
  context.report.problem({ line: line + parsed.linesDown }, parsed.cause);
  return undefined;
}

export function rowOf(value: Raw, line: number, { members, options, report }: ReadContext): RawRow | undefined {
  const row: RawRow = { line, id: undefined, value, unread: [], labelOf };
  if (!isRawObject(value)) return row;
  const keys = Object.keys(value);
  const [idKey, secondIdKey] = keys.filter((key) => isIdColumn(key, options));
  if (idKey === undefined) {
    if (!members || !wouldPassUnread(keys, members)) return row;
    report.problem({ line }, `none of the keys is a field; the fields are ${[...members.fields.keys()].join(", ")}`);
    return undefined;
  }
  if (secondIdKey !== undefined) {
    report.problem({ line, label: labelOf([secondIdKey]) }, `${quote(idKey)} already gives the id; keep one`);
    return undefined;
  }
  const { [idKey]: id = null, ...others } = value;
  const isField = members?.match(idKey) !== undefined;
  return { ...row, id: { value: id, name: idKey, label: `field ${quote(idKey)}` }, value: isField ? value : others };
}

export function hasField(keys: string[], members: Members): boolean {
  return keys.some((key) => members.match(key) !== undefined);
}

/** A schema whose fields are all optional would take any object at all. */
function wouldPassUnread(keys: string[], members: Members): boolean {
  const takesAnything = members.fields.size > 0 && members.required.length === 0 && members.others === "ignored";
  return takesAnything && keys.length > 0 && !hasField(keys, members);
}

function labelOf(path: Path): string | undefined {
  return path.length > 0 ? `field ${quote(path.join("."))}` : undefined;
}
