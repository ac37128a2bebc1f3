import type { Host, Running } from "../../infra/shell/host.ts";
import { JournalShell } from "../../infra/shell/journal.ts";
import { leased } from "../../infra/shell/leased.ts";
import type { Parts } from "../../schemas/definitions.ts";
import { council } from "./decide.ts";
import type { State } from "./state.ts";
import { validation } from "./validation.ts";

export async function startCouncil(host: Host, parts: Parts): Promise<Running> {
  const credential = await host.authority.credential({ principal: "council", kind: "council", roles: [] });
  return leased(host.hub, "council", (partition, onFenced) => {
    const hooks = {
      ...validation(parts, host.artifacts, () => shell.state),
      onClaimed: () => shell.observe({ type: "Restarted" }),
    };
    const shell: JournalShell<"verdicts", State> = new JournalShell(
      host,
      council,
      { partition, credential, onFenced },
      hooks,
    );
    return shell;
  });
}
