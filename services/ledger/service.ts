import type { Host } from "../../infra/shell/host.ts";
import { JournalShell } from "../../infra/shell/journal.ts";
import { leased } from "../../infra/shell/leased.ts";
import type { Running } from "../../infra/shell/running.ts";
import { ledger } from "./decide.ts";
import type { LedgerState } from "./state.ts";

export async function startLedger(host: Host): Promise<Running> {
  const credential = await host.authority.credential({ principal: "ledger", kind: "ledger", roles: [] });
  return leased(host.hub, "ledger", (partition, onFenced) => {
    const shell: JournalShell<"findings", LedgerState> = new JournalShell(
      host,
      ledger,
      { partition, credential, onFenced },
      {
        onRecord(topic, { cursor, setAside }) {
          if (setAside === undefined) return;
          const offset = cursor.offset - 1;
          host.hub.logger.warn({ topic, partition, offset, reason: setAside }, "a record was set aside");
          shell.observe({ type: "RecordSetAside", topic, offset, reason: setAside });
        },
      },
    );
    return shell;
  });
}
