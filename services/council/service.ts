import type { Host } from "../../infra/shell/host.ts";
import { JournalShell } from "../../infra/shell/journal.ts";
import { leased } from "../../infra/shell/leased.ts";
import type { Running } from "../../infra/shell/running.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { council } from "./decide.ts";
import type { CouncilState } from "./state.ts";
import { observeValue } from "./validation.ts";

export async function startCouncil(host: Host): Promise<Running> {
  const credential = await host.authority.credential({ principal: "council", kind: "council", roles: [] });
  return leased(host.hub, "council", (partition, onFenced) => {
    const hooks = {
      observe: (delivery: Delivery) => observeValue(shell.state, delivery),
      canWait,
      onClaimed: () => shell.observe({ type: "Restarted" }),
    };
    const shell: JournalShell<"verdicts", CouncilState> = new JournalShell(
      host,
      council,
      { partition, credential, onFenced },
      hooks,
    );
    return shell;
  });
}

/** These only repeat what another journal has already told everyone. */
function canWait(event: VerdictEvent): boolean {
  if (event.type === "ProposalFulfilled") return event.kind === "action" && !event.wakes;
  return event.type === "MissionNoted" || event.type === "GrantNoted" || event.type === "TaskForgotten";
}
