// Turns a JSON value into a row, and finds the row's id.
import { isIdColumn, type ReadContext } from "../options.ts";
import { quote } from "../report.ts";
import type { Members } from "../values/members.ts";
import { type FieldPath, isRawObject, type Raw, type RawRow } from "../values/raw.ts";

/** Reports a problem and returns undefined if the value cannot be a row. */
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

/** A schema whose fields are all optional would accept an object that has none of them, and ignore all its keys. */
function wouldPassUnread(keys: string[], members: Members): boolean {
  const takesAnything = members.fields.size > 0 && members.required.length === 0 && members.others === "ignored";
  return takesAnything && keys.length > 0 && !hasField(keys, members);
}

function labelOf(path: FieldPath): string | undefined {
  return path.length > 0 ? `field ${quote(path.join("."))}` : undefined;
}
