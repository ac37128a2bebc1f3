// Puts a published policy or catalog in force.

import type { Identity } from "../../infra/keys/keyring.ts";
import type { Of } from "../../schemas/batches.ts";
import type { Command } from "../../schemas/events/commands.ts";
import { MAX_DOCUMENT_BYTES } from "../../schemas/events/commands.ts";
import { inputRefused } from "./endings.ts";
import { adopted, compile } from "./policies.ts";
import type { Adopted, CouncilDecision, CouncilState } from "./state.ts";

/** A policy with no catalog leaves the catalog as it is. A release's catalog takes effect even where its policy does not. */
export function* adopt(state: CouncilState, command: Of<Command, "PublishPolicy">, signer: Identity): CouncilDecision {
  const refuse = (reason: string) =>
    inputRefused(signer, null, "invalid_policy", `the policy cannot be used: ${reason}`);
  if (signer.kind !== "operator")
    return yield inputRefused(signer, null, "not_permitted", "only an operator's key can publish a policy");
  const current = state.policies.get("current");
  const { policy, source } = current && givesWay(command, current) ? current : command;
  const catalog = command.catalog ?? current?.catalog;
  if (!catalog) return yield refuse("the first one must come with its catalog");
  if (Buffer.byteLength(policy.text + catalog.text) > MAX_DOCUMENT_BYTES)
    return yield refuse(`with its catalog it is over ${MAX_DOCUMENT_BYTES} bytes`);
  const next = adopted(policy, catalog, source);
  if (next.key === current?.key && source === current.source) return;
  try {
    compile(next);
  } catch {
    return yield refuse("parts of it are missing");
  }
  const by = command.author ?? signer.principal;
  if (next.hash === current?.hash && source === current.source) return yield { type: "CatalogAdopted", catalog, by };
  const isNewCatalog = catalog.text !== current?.catalog.text;
  yield { type: "PolicyAdopted", hash: next.hash, policy, catalog: isNewCatalog ? catalog : null, by, source };
}

/** A colony that has taken an operator's policy over, word for word, owns it again. */
function givesWay({ policy, source, replacesOperators }: Of<Command, "PublishPolicy">, current: Adopted): boolean {
  return (
    source === "colony" && !replacesOperators && current.source === "operator" && current.policy.text !== policy.text
  );
}
