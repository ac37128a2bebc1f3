// Says when a policy is put in force, and not first in mid-mission, that a verifier's votes will not count.

import type { Host } from "../../infra/shell/host.ts";
import { entry, type Policy } from "../../policy/policy.ts";
import { sharedModel } from "../../schemas/definitions/models.ts";
import { unpack } from "../../schemas/events/parts.ts";
import type { Colony } from "../define/colony.ts";
import type { PolicyDocuments } from "../define/documents.ts";

/** Not an error, since other verifiers may make up the quorum, or judge what other workers propose. */
export function warnOfSharedModels({ hub }: Host, { parts }: Colony, { policy }: PolicyDocuments): void {
  const { actions, results } = unpack(policy) as unknown as Policy;
  for (const worker of parts.workers.values()) {
    const gates = [entry(results, worker.name), ...worker.may.map(({ target }) => entry(actions, target.name))];
    const panels = gates.flatMap((rules) => rules?.panels ?? []).map(({ demand }) => demand);
    const counted = panels.flatMap(({ by, veto, allowSameModel }) => (allowSameModel ? [] : [...by, ...veto]));
    for (const verifier of new Set(counted)) {
      const model = sharedModel(parts.verifiers.get(verifier)?.model ?? null, worker.model);
      if (!model) continue;
      hub.logger.warn(
        `${verifier} and ${worker.name} both run on ${model}, so ${verifier} can approve nothing that ${worker.name} proposes; ` +
          "give it another model, or set allowSameModel in the policy",
      );
    }
  }
}
