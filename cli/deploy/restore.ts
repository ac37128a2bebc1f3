// `pawl restore`. It opens no cache, since those may be ahead of the log.
import { beginRestore, endRestore } from "../../sdk/runtime/backup/restore.ts";
import type { CommonFlags } from "../flags/common.ts";
import { print, printJson } from "../output/terminal.ts";
import { withHost } from "../process/with-log.ts";

export const AFTER_RESTORE = [
  "The colony is paused. Every effect is now looked up before it is sent, since the world may be ahead of the backup.",
  "Compare the log with your targets (pawl reconcile), go on (pawl resume), and run any lost missions again.",
  "Once they have ended, run: pawl restore end",
];

export async function begin(flags: CommonFlags): Promise<void> {
  await withHost(flags, "guest", (host, lifetime) => lifetime.starting(beginRestore(host)));
  if (flags.json) printJson({ restoring: true });
  else for (const line of AFTER_RESTORE) print(line);
}

export async function end(flags: CommonFlags): Promise<void> {
  await withHost(flags, "guest", (host, lifetime) => lifetime.starting(endRestore(host)));
  if (flags.json) printJson({ restoring: false });
  else print("New effects are sent without being looked up.");
}
