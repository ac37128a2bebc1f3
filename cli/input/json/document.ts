// A JSON document: an array of rows, one row, or an object that wraps an array of rows. Several may follow one
// another, as jq prints them.
import { MAX_ROW_CHARACTERS, ROW_TOO_LONG } from "../limits.ts";
import type { ReadContext } from "../options.ts";
import { quote } from "../report.ts";
import { isRawObject, type Raw, type RawRow } from "../values/raw.ts";
import { Cursor } from "./cursor.ts";
import { givenTwice, parseJson } from "./parse.ts";
import { hasField, parseRow, rowOf } from "./row.ts";

export async function* readJsonDocument(pieces: AsyncIterable<string>, context: ReadContext): AsyncGenerator<RawRow> {
  const cursor = new Cursor(pieces, context.report);
  for (let next = await cursor.peek(); next !== undefined; next = await cursor.peek()) {
    if (next === "[") yield* readArray(cursor, context);
    else if (next === "{") yield* readObject(cursor, context);
    else throw cursor.unexpected("an array of rows or an object");
  }
}

async function* readArray(cursor: Cursor, context: ReadContext): AsyncGenerator<RawRow> {
  await cursor.skip("[");
  if (await cursor.skip("]")) return;
  do {
    await cursor.peek();
    const line = cursor.line;
    const row = parseRow(await cursor.value(), line, context);
    if (row) yield row;
  } while (await cursor.skip(","));
  if (!(await cursor.skip("]"))) throw cursor.unexpected("a comma or ]");
}

/** Reads member by member, because one of them may be an array too large to hold. */
async function* readObject(cursor: Cursor, context: ReadContext): AsyncGenerator<RawRow> {
  const { report } = context;
  const line = cursor.line;
  const held = new Map<string, Raw>();
  let heldCharacters = 0;
  let rowsKey: string | undefined;
  const take = async (): Promise<Raw> => {
    const startLine = cursor.line;
    const text = await cursor.value();
    heldCharacters += text.length;
    if (heldCharacters > MAX_ROW_CHARACTERS) throw report.fatal({ line }, ROW_TOO_LONG);
    const parsed = parseJson(text);
    if ("cause" in parsed) throw report.fatal({ line: startLine + parsed.linesDown }, parsed.cause);
    return parsed.value;
  };

  await cursor.skip("{");
  for (let more = (await cursor.peek()) !== "}"; more; more = await cursor.skip(",")) {
    if ((await cursor.peek()) !== '"') throw cursor.unexpected("a key in double quotes");
    const key = String(await take());
    if (held.has(key) || key === rowsKey) throw report.fatal({ line: cursor.line }, givenTwice(key));
    if (!(await cursor.skip(":"))) throw cursor.unexpected("a colon");
    if (!(await holdsRows(key, cursor, context))) held.set(key, await take());
    else if (rowsKey === undefined) {
      rowsKey = key;
      yield* readArray(cursor, context);
    } else {
      throw report.fatal({ line: cursor.line }, `both ${quote(rowsKey)} and ${quote(key)} hold rows; keep one array`);
    }
  }
  if (!(await cursor.skip("}"))) throw cursor.unexpected("a comma or }");

  if (rowsKey !== undefined) {
    for (const key of held.keys()) report.ignore(key);
    if (!couldBeRow([...held.keys()], context)) return;
    throw report.fatal({ line }, `this could be one row, or the rows in ${quote(rowsKey)}; give an array of the rows`);
  }
  if (wrapsNoRows(held, context)) return;
  const row = rowOf(Object.fromEntries(held), line, context);
  if (row) yield row;
}

/** Rows are an array that is not itself a field, and whose first item has a field. */
async function holdsRows(key: string, cursor: Cursor, { members }: ReadContext): Promise<boolean> {
  if ((await cursor.peek()) !== "[" || !members || members.match(key) !== undefined) return false;
  const first = parseJson(await cursor.firstItem());
  return "value" in first && isRawObject(first.value) && hasField(Object.keys(first.value), members);
}

function couldBeRow(keys: string[], { members }: ReadContext): boolean {
  if (!members || !hasField(keys, members)) return false;
  const given = new Set(keys.map(members.match));
  return members.required.every((name) => given.has(name));
}

function wrapsNoRows(held: Map<string, Raw>, { members }: ReadContext): boolean {
  if (!members || members.fields.size === 0 || hasField([...held.keys()], members)) return false;
  const arrays = [...held.values()].filter(Array.isArray);
  return arrays.length === 1 && arrays[0]?.length === 0;
}
