// Runs one verifier's check on each proposal whose panel names it.
import { reasonOf, redact } from "../../infra/redact.ts";
import type { Host } from "../../infra/shell/host.ts";
import type { Of } from "../../schemas/batches.ts";
import type { Subject, Verifier } from "../../schemas/definitions.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import type { Answerer } from "./requests.ts";

type Request = Of<VerdictEvent, "VotesRequested">;

export function voter({ hub, artifacts }: Host, { name, model, check }: Verifier): Answerer<Request> {
  return {
    role: `verifier.${name}`,
    identity: { principal: name, kind: "verifier", roles: [] },
    opens(event, at) {
      if (event.type !== "VotesRequested") return undefined;
      const { by, veto, shadow, timeoutMs } = event.panel;
      const asked = event.deadline === null ? shadow : [...by, ...veto, ...shadow];
      return asked.includes(name) ? { request: event, deadline: event.deadline ?? at + timeoutMs } : undefined;
    },
    closes(event) {
      if (event.type === "VoteNoted") return event.verifier === name;
      // After a verdict a late vote still goes on record, to compare verifiers by. After a stop it is only a cost.
      return event.type === "ProposalRefused" && (event.code === "mission_stopped" || event.code === "task_ended");
    },
    async answer({ mission, proposal, subject }, limited) {
      const reply = { type: "VoteCast", mission, proposal, model } as const;
      try {
        // A judge spends money, so the request must be on disk first.
        if (hub.log.exclusive) await hub.synced();
        const whole = (await artifacts.load(subject)) as unknown as Subject;
        const vote = await limited((signal) => check?.(whole, { signal }));
        if (typeof vote?.approve !== "boolean") throw new Error("its check did not return { approve: true | false }");
        return { ...reply, opinion: vote.approve ? "approve" : "reject", reason: redact(String(vote.reason ?? "")) };
      } catch (error) {
        return { ...reply, opinion: "unavailable", reason: reasonOf(error) };
      }
    },
  };
}
