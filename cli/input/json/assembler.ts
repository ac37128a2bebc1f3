// Builds rows from JSON tokens. A document is an array of rows, one row, or an object that wraps an array of rows.
// Several documents may follow one another, as jq prints them. An array of rows is never held in memory.
import type { Token } from "stream-json/core/parser.js";
import type { ReadContext } from "../options.ts";
import { quote } from "../report.ts";
import { isRawObject, Numeral, type Raw, type RawRow } from "../values/raw.ts";
import { givenTwice } from "./parse.ts";
import { hasField, rowOf } from "./row.ts";

/** An array or an object whose closing bracket has not been read yet. */
interface OpenContainer {
  line: number;
  content: Raw[] | Map<string, Raw>;
  /** In an object, the key whose value is being read. */
  key: string;
  /** In an array, whether its items are rows. */
  holdsRows: boolean;
  /** In an object that wraps an array of rows, that array's key. */
  rowsKey?: string;
}

export class RowAssembler {
  readonly #context: ReadContext;
  /** The outermost container comes first. */
  readonly #open: OpenContainer[] = [];

  constructor(context: ReadContext) {
    this.#context = context;
  }

  get isBetweenDocuments(): boolean {
    return this.#open.length === 0;
  }

  /** The line on which the unfinished row starts. Undefined between rows. */
  get rowLine(): number | undefined {
    return this.#open[this.#open.findLastIndex(({ holdsRows }) => holdsRows) + 1]?.line;
  }

  /** Returns the row that the token completes, if any. */
  add(token: Token, line: number): RawRow | undefined {
    const inner = this.#open.at(-1);
    if ("value" in token && token.name !== "keyValue") {
      return this.#addValue(token.name === "numberValue" ? new Numeral(token.value) : token.value, line);
    }
    if (token.name === "startArray" || token.name === "startObject") {
      const isArray = token.name === "startArray";
      this.#open.push({ line, content: isArray ? [] : new Map(), key: "", holdsRows: isArray && !inner });
    } else if (token.name === "keyValue" && inner?.content instanceof Map) {
      if (inner.content.has(token.value)) this.#context.report.problem({ line }, givenTwice(token.value));
      inner.key = token.value;
    } else if (inner) {
      this.#open.pop();
      const { content } = inner;
      if (!this.isBetweenDocuments) {
        return this.#addValue(content instanceof Map ? Object.fromEntries(content) : content, inner.line);
      }
      if (content instanceof Map) return this.#endOuterObject(content, inner);
    }
    return undefined;
  }

  #addValue(value: Raw, line: number): RawRow | undefined {
    const inner = this.#open.at(-1);
    if (!inner) throw this.#context.report.fatal({ line }, "expected an array of rows or an object");
    inner.holdsRows ||= this.#startsWrappedRows(inner, value);
    if (inner.holdsRows) return rowOf(value, line, this.#context);
    if (inner.content instanceof Map) inner.content.set(inner.key, value);
    else inner.content.push(value);
    return undefined;
  }

  /** An array in the outermost object holds rows if the array is not itself a field, and its first item has a field. */
  #startsWrappedRows({ content, line }: OpenContainer, item: Raw): boolean {
    const { members, report } = this.#context;
    const [wrapper] = this.#open;
    if (this.#open.length !== 2 || !wrapper || wrapper.holdsRows || content instanceof Map || content.length > 0) {
      return false;
    }
    if (!members || members.match(wrapper.key) !== undefined) return false;
    if (!isRawObject(item) || !hasField(Object.keys(item), members)) return false;
    if (wrapper.rowsKey !== undefined) {
      throw report.fatal(
        { line },
        `both ${quote(wrapper.rowsKey)} and ${quote(wrapper.key)} hold rows; keep one array`,
      );
    }
    wrapper.rowsKey = wrapper.key;
    return true;
  }

  #endOuterObject(content: Map<string, Raw>, { line, rowsKey }: OpenContainer): RawRow | undefined {
    const context = this.#context;
    if (rowsKey === undefined) {
      return wrapsEmptyArray(content, context) ? undefined : rowOf(Object.fromEntries(content), line, context);
    }
    content.delete(rowsKey);
    for (const key of content.keys()) context.report.ignore(key);
    if (!couldBeRow([...content.keys()], context)) return undefined;
    const cause = `this could be one row, or the rows in ${quote(rowsKey)}; give an array of the rows`;
    throw context.report.fatal({ line }, cause);
  }
}

function couldBeRow(keys: string[], { members }: ReadContext): boolean {
  if (!members || !hasField(keys, members)) return false;
  const given = new Set(keys.map(members.match));
  return members.required.every((name) => given.has(name));
}

function wrapsEmptyArray(content: Map<string, Raw>, { members }: ReadContext): boolean {
  if (!members || members.fields.size === 0 || hasField([...content.keys()], members)) return false;
  const arrays = [...content.values()].filter(Array.isArray);
  return arrays.length === 1 && arrays[0]?.length === 0;
}
