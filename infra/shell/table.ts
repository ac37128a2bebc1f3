// One map in a service's state. Values are plain JSON, and are changed only through `set` and `edit`.

/** The saved rows of one table. */
export interface Rows {
  get(key: string): string | undefined;
  /** In key order: the rows after `after` whose keys start with `prefix`. */
  page(prefix: string, after: string, limit: number): [key: string, value: string][];
  put(key: string, value: string): void;
  remove(key: string): void;
}

/** Where a table saves its rows. Resident rows are all kept in memory, and paged ones are read on demand. */
export interface TableLayout<Value> {
  resident?: Rows;
  paged?: Rows;
  /** For a table that has both kinds. */
  isPaged?(value: Value): boolean;
}

interface Cell<Value> {
  readonly key: string;
  /** Undefined where the row is known to be absent. */
  value: Value | undefined;
  /** Where a saved row may be. */
  savedIn: Rows | undefined;
  changed: boolean;
}

const PAGE_ROWS = 1_000;
const FORGET_AFTER_READS = 10_000;

export class Table<Value> {
  readonly #layout: TableLayout<Value>;
  readonly #cells = new Map<string, Cell<Value>>();
  readonly #changed = new Set<Cell<Value>>();
  /** The paged rows, once there may be any. Until then, a key that is not in memory is absent. */
  #onDisk: Rows | undefined;
  #reads = 0;

  constructor(layout: TableLayout<Value>) {
    const { resident, paged } = layout;
    this.#layout = layout;
    this.#onDisk = paged?.page("", "", 1).length ? paged : undefined;
    for (const [key, text] of savedIn(resident, "")) this.#remember(key, JSON.parse(text), resident);
  }

  get(key: string): Value | undefined {
    return (this.#cells.get(key) ?? this.#read(key))?.value;
  }

  /** Like `get`, for a pass over many rows. It keeps none of them in memory, and nobody may change what it gives. */
  peek(key: string): Value | undefined {
    const cell = this.#cells.get(key);
    const text = cell ? undefined : this.#onDisk?.get(key);
    return text === undefined ? cell?.value : JSON.parse(text);
  }

  /** A value that the caller knows to exist. */
  must(key: string): Value {
    const value = this.get(key);
    if (value === undefined) throw missing(key);
    return value;
  }

  /** Like `must`, for a value that the caller is about to change in place. */
  edit(key: string): Value {
    const cell = this.#cells.get(key) ?? this.#read(key);
    if (cell?.value === undefined) throw missing(key);
    this.#touch(cell);
    return cell.value;
  }

  set(key: string, value: Value): void {
    this.#put(this.#cells.get(key) ?? this.#remember(key, value, this.#onDisk), value);
  }

  /** Like `set`, for a key that the caller knows to be new. If it is deleted before the next save, the disk never sees it. */
  add(key: string, value: Value): void {
    this.#put(this.#cells.get(key) ?? this.#remember(key, value, undefined), value);
  }

  delete(key: string): void {
    const cell = this.#cells.get(key) ?? (this.#onDisk && this.#remember(key, undefined, this.#onDisk));
    if (cell?.savedIn) this.#put(cell, undefined);
    else if (cell) this.#forget(cell);
  }

  /** Visits the resident rows. The order differs after a restart, so no decision may depend on it. */
  forEach(visit: (value: Value, key: string) => void): void {
    for (const { key, value } of this.#cells.values()) if (this.#isResident(value)) visit(value, key);
  }

  /** How many resident rows there are. */
  count(): number {
    let rows = 0;
    this.forEach(() => void rows++);
    return rows;
  }

  entries(): [string, Value][] {
    const entries: [string, Value][] = [];
    this.forEach((value, key) => void entries.push([key, value]));
    return entries;
  }

  values(): Value[] {
    const values: Value[] = [];
    this.forEach((value) => void values.push(value));
    return values;
  }

  /** Every value whose key starts with `prefix`. No decision may depend on the order, and nobody may change them. */
  *scan(prefix = ""): Generator<Value> {
    for (const [, value] of this.pairs(prefix)) yield value;
  }

  /** Like `scan`, with each value's key: the saved ones in key order, then the newer ones. */
  *pairs(prefix = ""): Generator<[string, Value]> {
    const fresh = new Set(Array.from(this.#changed, ({ key }) => key).filter((key) => key.startsWith(prefix)));
    for (const rows of [this.#layout.resident, this.#onDisk]) {
      for (const [key, text] of savedIn(rows, prefix)) {
        const value = fresh.delete(key) ? this.get(key) : JSON.parse(text);
        if (value !== undefined) yield [key, value];
      }
    }
    for (const key of [...fresh].sort()) {
      const value = this.get(key);
      if (value !== undefined) yield [key, value];
    }
  }

  /** For the store. */
  save(): void {
    const { resident, paged } = this.#layout;
    // What changed lately is likely open work, and is kept until the next save.
    if (paged) this.#forgetUnchanged();
    for (const cell of this.#changed) {
      const { key, value, savedIn } = cell;
      const rows = value === undefined ? undefined : this.#isPaged(value) ? paged : resident;
      if (savedIn !== rows) savedIn?.remove(key);
      rows?.put(key, JSON.stringify(value));
      if (!rows) this.#cells.delete(key);
      else if (rows === paged) this.#onDisk = rows;
      cell.savedIn = rows;
      cell.changed = false;
    }
    this.#changed.clear();
  }

  #read(key: string): Cell<Value> | undefined {
    if (!this.#onDisk) return undefined;
    // Later, since a decision under way counts on getting the same object for the same key.
    if (++this.#reads % FORGET_AFTER_READS === 0) queueMicrotask(() => this.#forgetUnchanged());
    const text = this.#onDisk.get(key);
    if (text === undefined) return this.#remember(key, undefined, undefined);
    return this.#remember(key, JSON.parse(text), this.#onDisk);
  }

  #remember(key: string, value: Value | undefined, savedIn: Rows | undefined): Cell<Value> {
    const cell = { key, value, savedIn, changed: false };
    this.#cells.set(key, cell);
    return cell;
  }

  #put(cell: Cell<Value>, value: Value | undefined): void {
    cell.value = value;
    this.#touch(cell);
  }

  #touch(cell: Cell<Value>): void {
    if (cell.changed) return;
    cell.changed = true;
    this.#changed.add(cell);
  }

  #forget(cell: Cell<Value>): void {
    this.#changed.delete(cell);
    // Remembering that it is absent spares the next reader a query.
    if (!this.#onDisk) this.#cells.delete(cell.key);
    cell.value = undefined;
    cell.changed = false;
  }

  /** A process that only reads never saves, and would otherwise keep all that it has read. */
  #forgetUnchanged(): void {
    for (const { key, value, changed } of this.#cells.values())
      if (!changed && !this.#isResident(value)) this.#cells.delete(key);
  }

  #isPaged(value: Value): boolean {
    return this.#layout.isPaged?.(value) ?? !this.#layout.resident;
  }

  #isResident(value: Value | undefined): value is Value {
    return value !== undefined && !this.#isPaged(value);
  }
}

function* savedIn(rows: Rows | undefined, prefix: string): Generator<[string, string]> {
  for (let after = ""; rows; ) {
    const page = rows.page(prefix, after, PAGE_ROWS);
    yield* page;
    if (page.length < PAGE_ROWS) return;
    after = page.at(-1)?.[0] ?? "";
  }
}

const missing = (key: string) => new Error(`Broken invariant: the state has no "${key}"`);

/** Joins the parts of a key. No id or name may hold the separator. */
export function keyOf(...parts: (string | number)[]): string {
  return parts.length === 2 ? `${parts[0]}\n${parts[1]}` : parts.join("\n");
}
