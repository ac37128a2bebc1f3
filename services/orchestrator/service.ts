import type { Host } from "../../infra/shell/host.ts";
import { JournalShell } from "../../infra/shell/journal.ts";
import { leased } from "../../infra/shell/leased.ts";
import type { Running } from "../../infra/shell/running.ts";
import { orchestrator } from "./decide.ts";

export async function startOrchestrator(host: Host): Promise<Running> {
  const credential = await host.authority.credential({ principal: "orchestrator", kind: "orchestrator", roles: [] });
  return leased(
    host.hub,
    "orchestrator",
    (partition, onFenced) => new JournalShell(host, orchestrator, { partition, credential, onFenced }),
  );
}
