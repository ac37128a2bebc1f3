// Puts a published policy or catalog in force.

import type { Identity } from "../../infra/keys/keyring.ts";
import type { Of } from "../../schemas/batches.ts";
import type { Command } from "../../schemas/events/commands.ts";
import { MAX_DOCUMENT_BYTES } from "../../schemas/events/commands.ts";
import { inputRefused } from "./endings.ts";
import { adopted, compile } from "./policies.ts";
import type { CouncilDecision, CouncilState } from "./state.ts";

/** A policy and a catalog can each be published without the other, and then the other stays as it is. */
export function* adopt(
  state: CouncilState,
  command: Of<Command, "PublishPolicy" | "PublishCatalog">,
  signer: Identity,
): CouncilDecision {
  const refuse = (reason: string) =>
    inputRefused(signer, null, "invalid_policy", `the policy cannot be used: ${reason}`);
  if (signer.kind !== "operator")
    return yield inputRefused(signer, null, "not_permitted", "only an operator's key can publish a policy");
  const current = state.policies.get("current");
  const policy = command.type === "PublishPolicy" ? command.policy : current?.policy;
  const catalog = command.catalog ?? current?.catalog;
  if (!policy || !catalog) return yield refuse("the first one must come with its catalog");
  if (Buffer.byteLength(policy.text + catalog.text) > MAX_DOCUMENT_BYTES)
    return yield refuse(`with its catalog it is over ${MAX_DOCUMENT_BYTES} bytes`);
  const next = adopted(policy, catalog);
  if (next.key === current?.key) return;
  try {
    compile(next);
  } catch {
    return yield refuse("parts of it are missing");
  }
  const by = signer.principal;
  if (next.hash === current?.hash) return yield { type: "CatalogAdopted", catalog, by };
  const isNewCatalog = catalog.text !== current?.catalog.text;
  yield { type: "PolicyAdopted", hash: next.hash, policy, catalog: isNewCatalog ? catalog : null, by };
}
