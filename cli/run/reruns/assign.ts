// Gives each row of a file its mission: the one that it already has, or a new one. docs/reference/input.md states the rules.
import { randomBytes } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { type Answers, answerFor, checkAnswers, type Doubts, isNamed } from "./answers.ts";
import type { Earlier } from "./earlier.ts";
import { type FileRow, type Match, matchRows } from "./matches.ts";
import type { RowRecord } from "./row-history.ts";
import type { Worksheet } from "./worksheet.ts";

const MAX_GONE_LISTED = 3;

export interface AssignOptions {
  /** The file's name, for messages. */
  name: string;
  /** The same for the same bytes under the same plan. */
  identity: string;
  idColumn: string;
  answers: Answers;
}

/** Fills in the worksheet's missions, and the records to save. It throws if a row is in doubt and has no answer. */
export function assignMissions(
  sheet: Worksheet,
  earlier: Earlier,
  { name, identity, idColumn, answers }: AssignOptions,
): void {
  const { files, mayHaveDoubts } = matchAll(sheet, earlier, identity, idColumn);
  const gone = goneRows(sheet, earlier, mayHaveDoubts ? files : []);
  const isInDoubt = (row: FileRow, { kind }: Match) => {
    if (kind === "same" || kind === "lookalike") return kind === "lookalike";
    // A row with a new id can be an edit only of a row that had no id.
    return (kind === "none" && row.id !== null ? gone.withoutIdCount : gone.count) > 0;
  };

  const doubts: Doubts = { lookalikes: [], changed: [], gone: gone.missions, goneCount: gone.count };
  for (const [, rows] of mayHaveDoubts ? sheet.groups() : []) {
    for (const row of rows) {
      const match = sheet.matchOf(row);
      if (isInDoubt(row, match)) doubts[match.earlier ? "lookalikes" : "changed"].push(row.line);
    }
  }
  checkAnswers(name, doubts, answers);

  // Once answered, this file parts from the earlier one, and so no longer lacks that one's rows.
  const wasAsked = doubts.lookalikes.length + doubts.changed.length > 0;
  const [continued] = wasAsked ? [] : [...files].filter(Boolean);
  const file = continued ?? (wasAsked ? randomBytes(9).toString("base64url") : identity);

  for (const [inputHash, rows] of sheet.groups()) {
    const freeIds = earlier.freeIds(inputHash);
    for (const row of rows) {
      const match = sheet.matchOf(row);
      const answer = isInDoubt(row, match) ? answerFor(row.line, answers) : undefined;
      const isNew = answer === "new" || (isNamed(row.line, answers.new) && canBeCalledNew(row, match, wasAsked));
      const before = isNew ? null : match.earlier;
      // The id is no longer that of the row which it was once taken for.
      if (isNew && row.id !== null && match.earlier?.id === row.id) sheet.addChange({ ...match.earlier, id: null });
      const record: RowRecord = {
        mission: before?.mission ?? row.id ?? freeIds.next().value,
        id: row.id ?? before?.id ?? null,
        inputHash,
        fingerprint: before && row.id === null && before.id !== null ? before.fingerprint : row.fingerprint,
        file: (!wasAsked && before?.file) || file,
        isEdit: before ? before.isEdit && !isNamed(row.line, answers.new) : answer === "edits",
      };
      if (!isDeepStrictEqual(record, before)) sheet.addChange(record);
      if (!record.isEdit) sheet.setMission(row, record.mission);
    }
  }
}

/** `files` are the earlier files that share a row with this one. */
function matchAll(sheet: Worksheet, earlier: Earlier, identity: string, idColumn: string) {
  const files = new Set<string>();
  // Under another encoding or schema, the same file may share no row with its earlier self.
  const [first] = earlier.inFile(identity);
  if (first && earlier.hasRun(first)) files.add(identity);
  let isUnsure = false;
  for (const [inputHash, rows] of sheet.groups()) {
    for (const [row, match] of matchRows(rows, earlier.rowsWithInput(inputHash), idColumn)) {
      sheet.setMatch(row, match);
      if (match.earlier && earlier.hasRun(match.earlier)) files.add(match.earlier.file);
      isUnsure ||= match.kind !== "same";
    }
  }
  return { files, mayHaveDoubts: isUnsure && files.size > 0 };
}

function goneRows(sheet: Worksheet, earlier: Earlier, files: Iterable<string>) {
  const gone = { count: 0, withoutIdCount: 0, missions: [] as string[] };
  for (const file of files) {
    for (const record of earlier.inFile(file)) {
      if (sheet.isMatched(record.mission) || !earlier.hasRun(record)) continue;
      if (gone.count++ < MAX_GONE_LISTED) gone.missions.push(earlier.describe(record));
      if (record.id === null) gone.withoutIdCount++;
    }
  }
  return gone;
}

/** `--new LINES` can overrule a match, but only where the same command, given twice, starts nothing twice. */
function canBeCalledNew({ id }: FileRow, { earlier }: Match, wasAsked: boolean): boolean {
  if (!earlier || earlier.isEdit) return false;
  return id === null ? wasAsked : earlier.mission !== id;
}
