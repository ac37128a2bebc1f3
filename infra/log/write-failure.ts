import { LogError, messageOf } from "../../schemas/errors.ts";
import { errorCode } from "../files/sqlite.ts";

/** SQLite reports a quota or a limit on file size as a plain I/O error. */
const NO_ROOM = /^(SQLITE_FULL|SQLITE_IOERR|ENOSPC|EDQUOT|EFBIG)/;

/** Says why a local file cannot be written and, where the disk may be full, how to go on. */
export function writeFailure(path: string, error: unknown): LogError {
  const noRoom = NO_ROOM.test(errorCode(error));
  const advice = noRoom ? ". Check that its disk has room, and start again: what was recorded is kept." : "";
  return new LogError(`Cannot write to ${path}: ${messageOf(error)}${advice}`, { cause: error });
}
