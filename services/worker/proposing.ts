import { z } from "zod";
import { environmentSecrets } from "../../infra/secrets/recognise.ts";
import { fieldTypesOf } from "../../policy/field-types.ts";
import type { Action } from "../../schemas/definitions/actions.ts";
import { builtFromOldValues } from "../../schemas/definitions/holds.ts";
import { migrated } from "../../schemas/definitions/migration.ts";
import { PROPOSER } from "../../schemas/definitions/plan.ts";
import { nameAmong } from "../../schemas/definitions/release.ts";
import type { Outcome, Pending } from "../../schemas/definitions/workers.ts";
import { messageOf } from "../../schemas/errors.ts";
import { effectHash } from "../../schemas/events/keys.ts";
import { clip, MAX_PAYLOAD_BYTES, type Payload, pack, unpack } from "../../schemas/events/parts.ts";
import { checkDigits } from "../../schemas/values/json.ts";
import { contractOf } from "../../schemas/values/json-schema.ts";
import { validate } from "../../schemas/values/validation.ts";
import type { Attempt, ProposalRequest } from "./attempt.ts";

// Turns a call of `propose` into a proposal. Where the task began under another release, it first looks for a repeat.

export const ANYTHING = z.unknown();

export type ActionRequest = ProposalRequest & { kind: "action" };

/** What stands in for a receipt when a proposal that asked only for a repeat has found none. */
export class Returned {
  readonly earlier: { version: string; value: Payload }[];

  constructor(earlier: Payload) {
    const listed = unpack(earlier) as { version: string; value: string }[];
    this.earlier = listed.map(({ version, value }) => ({ version, value: { encoding: "json", text: value } }));
  }
}

export function actionRequest(
  { grant, cites }: Pick<Attempt, "grant" | "cites">,
  action: Action,
  input: unknown,
  label: string | null,
): ActionRequest {
  const name = nameAmong(grant.capability.actions, action);
  const request = { kind: "action", name, label } as const;
  const builtFor = grant.skew?.builtFor ?? null;
  // The executor migrates it, and checks it then.
  if (builtFor !== null) return { ...request, evidence: [...cites], version: builtFor, ...proposed(ANYTHING, input) };

  const { value, problem } = proposed(action.input, input);
  const { schema, digest: contract } = contractOf(action.input);
  const raw = problem === null ? proposed(ANYTHING, input) : undefined;
  const given = raw && raw.problem === null && raw.value.text !== value.text ? effectHash(name, raw.value) : "";
  return {
    ...request,
    evidence: [...cites],
    version: action.version,
    contract,
    fieldTypes: fieldTypesOf(schema, value),
    given,
    value,
    problem,
  };
}

/** `send` gives the council's answer to one proposal. */
export async function askAcrossReleases(
  attempt: Attempt,
  action: Action,
  request: ActionRequest,
  send: (request: ProposalRequest) => Promise<Outcome | Pending>,
): Promise<Outcome | Pending> {
  const { skew, worker } = attempt.grant;
  const { name, problem } = request;
  if (!skew || skew.builtFor !== null) return send(request);
  // The council refuses what the task may not propose at all.
  if (!attempt.grant.capability.actions.includes(name)) return send(request);
  const stale = skew.stale.find(({ action }) => action === name);
  if (problem && !stale && skew.contractChanged && worker.startsWith(PROPOSER))
    return attempt.hold(`the input that its plan built no longer fits ${name}: ${problem}`);
  if (!stale && !skew.changed.includes(name)) return send(request);

  const answer = await send({ ...request, onlyRepeat: true });
  if (answer.status !== "applied" || !(answer.receipt instanceof Returned)) return answer;
  const repeated = answer.receipt.earlier.find(({ version, value }) => {
    const converted = migrated(action, version, value);
    return "input" in converted && converted.input.text === request.value.text;
  });
  if (repeated) return send({ ...request, ...repeated, given: "", contract: "", fieldTypes: "" });
  return stale ? attempt.hold(builtFromOldValues(worker, stale, action.version)) : send(request);
}

/** A value that fails its schema is still proposed, so that its refusal is on record. */
export function proposed(schema: z.ZodType, input: unknown): Pick<ProposalRequest, "value" | "problem"> {
  const checked = validate(schema, input);
  const problem = checked.ok ? null : checked.problem;
  try {
    checkDigits(input);
    const value = pack(checked.ok ? checked.value : input);
    if (Buffer.byteLength(value.text) > MAX_PAYLOAD_BYTES)
      throw new Error(`it is over the limit of ${MAX_PAYLOAD_BYTES} bytes`);
    if (environmentSecrets().some((secret) => value.text.includes(secret)))
      throw new Error("it holds the value of a secret environment variable; read that in execute or fetch instead");
    return { value, problem };
  } catch (error) {
    return { value: pack(null), problem: problem ?? clip(messageOf(error)) };
  }
}
