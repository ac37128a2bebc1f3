// Pairs each row of a file with the earlier row that it repeats, if there is one.
import { agree, cellHash, columnKey, type Fingerprint } from "../../input/fingerprint.ts";
import type { RowRecord } from "./row-history.ts";

/** Past this many earlier rows with its input, a row that has no exact match is left for the user to decide. */
const MAX_COMPARED = 100;

export interface FileRow {
  position: number;
  line: number;
  id: string | null;
  inputHash: string;
  fingerprint: Fingerprint;
}

/**
 * - `same`: it has the earlier row's id, or neither has an id and their cells agree.
 * - `likely`: their cells agree, but one has an id that the other does not hold.
 * - `lookalike`: they have the same input, and differ in a column that is ignored.
 * - `none`: no earlier row has its input.
 */
export type Match = { kind: "same" | "likely" | "lookalike"; earlier: RowRecord } | { kind: "none"; earlier: null };

export interface EarlierRows {
  withId(id: string): RowRecord | undefined;
  /** Those with the same input, the oldest first. */
  withInput(): RowRecord[];
  /** Whether its mission was started, or it stands for one that was. */
  hasRun(record: RowRecord): boolean;
  followsOtherPlan(record: RowRecord): boolean;
}

/** All of `rows` have one input. An earlier row answers at most one of them. */
export function matchRows(rows: FileRow[], history: EarlierRows, idColumn: string): Map<FileRow, Match> {
  const matches = new Map<FileRow, Match>();
  const taken = new Set<string>();
  function pair(row: FileRow, earlier: RowRecord | undefined, kind: Exclude<Match["kind"], "none">): void {
    // Under another plan, a row whose id differs is other work. One whose id is the same is refused when it starts.
    if (!earlier || (row.id !== earlier.id && history.followsOtherPlan(earlier))) return;
    matches.set(row, { kind, earlier });
    taken.add(earlier.mission);
  }
  const unmatched = () => rows.filter((row) => !matches.has(row));

  for (const row of rows) if (row.id !== null) pair(row, history.withId(row.id), "same");
  if (matches.size === rows.length) return matches;

  const earlier = history.withInput().filter(({ mission }) => !taken.has(mission));
  const withoutId = earlier.filter(({ id }) => id === null);
  const exact = groupByCells(withoutId);
  for (const row of unmatched()) if (row.id === null) pair(row, exact.get(cellsKey(row))?.pop(), "same");

  // A row with an id is never an earlier row that had another, also in a column that was not then read as the id.
  const idKey = columnKey(idColumn);
  const hadOtherId = (record: RowRecord, row: FileRow) =>
    row.id !== null && idKey in record.fingerprint && record.fingerprint[idKey] !== row.fingerprint[idKey];
  const byIdCell = new Map(withoutId.map((record) => [record.fingerprint[idKey], record]));
  for (const row of unmatched()) {
    const record = row.id === null ? undefined : byIdCell.get(row.fingerprint[idKey]);
    if (record && !taken.has(record.mission)) pair(row, record, "same");
  }

  const free = { all: new Set(earlier), withoutId: new Set(withoutId) };
  function find(row: FileRow, fits: (record: RowRecord) => boolean): RowRecord | undefined {
    const candidates = row.id === null ? free.all : free.withoutId;
    let compared = 0;
    for (const record of candidates) {
      if (taken.has(record.mission)) candidates.delete(record);
      else if (!hadOtherId(record, row) && fits(record)) return record;
      else if (++compared === MAX_COMPARED) break;
    }
    return undefined;
  }
  for (const row of unmatched()) {
    const record = find(row, ({ fingerprint }) => agree(fingerprint, row.fingerprint));
    pair(row, record, record && differsOnlyById(record, row) ? "likely" : "same");
  }
  for (const row of unmatched()) pair(row, find(row, history.hasRun), "lookalike");
  for (const row of unmatched()) matches.set(row, { kind: "none", earlier: null });
  return matches;
}

/** An id that the other row holds in some column is evidence that they are one. An id that it lacks is not. */
function differsOnlyById(record: RowRecord, row: FileRow): boolean {
  if (record.id === null && row.id === null) return false;
  const [withId, without] = row.id === null ? [record, row] : [row, record];
  return !Object.values(without.fingerprint).includes(cellHash(withId.inputHash, withId.id ?? ""));
}

function groupByCells(records: RowRecord[]): Map<string, RowRecord[]> {
  const groups = new Map<string, RowRecord[]>();
  // In reverse, so that `pop` gives the oldest.
  for (const record of records.toReversed()) {
    const group = groups.get(cellsKey(record)) ?? [];
    group.push(record);
    groups.set(cellsKey(record), group);
  }
  return groups;
}

function cellsKey({ fingerprint }: { fingerprint: Fingerprint }): string {
  return Object.values(fingerprint).sort().join();
}
