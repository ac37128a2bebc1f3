// Checks proposed values against the colony's schemas. Those are user code, so the core gets only the result.
import { type Artifacts, hasReferences } from "../../infra/shell/artifacts.ts";
import type { Hooks } from "../../infra/shell/journal.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import type { Of } from "../../schemas/batches.ts";
import type { Parts } from "../../schemas/definitions/workers.ts";
import { messageOf } from "../../schemas/errors.ts";
import { type Payload, unpack } from "../../schemas/events/parts.ts";
import type { WorkerEvent } from "../../schemas/events/proposals.ts";
import type { CouncilObservation } from "../../schemas/events/verdicts.ts";
import type { Json } from "../../schemas/values/json.ts";
import { type Checked, misfit, validate } from "../../schemas/values/validation.ts";
import type { CouncilState } from "./state.ts";

const rejected = (code: string, reason: string | undefined): CouncilObservation | null =>
  reason === undefined ? null : { type: "ValueRejected", code, reason };

export function validation(
  parts: Parts,
  artifacts: Artifacts,
  state: () => CouncilState,
): Pick<Hooks<"verdicts">, "hold" | "observe"> {
  /** A result that refers to artifacts is loaded whole before the core is given it. */
  const loaded = new WeakMap<Delivery, Checked<Json>>();

  function checkInput(name: string, input: Payload, version?: string): CouncilObservation | null {
    const action = parts.actions.get(name);
    if (action && (version ?? action.version) === action.version)
      return rejected("invalid_input", misfit(action.input, input));
    const held = action?.version ?? "none";
    return rejected("action_changed", `${name} was proposed at version ${version}, and the council has ${held}`);
  }

  function checkProposed(
    { kind, name, version, value }: Of<WorkerEvent, "Proposed">,
    whole: Checked<Json> | undefined,
  ) {
    if (kind !== "result") return kind === "action" ? checkInput(name, value, version) : null;
    const worker = parts.workers.get(name);
    if (!worker) return rejected("invalid_output", `the council's colony has no worker ${name}`);
    if (whole && !whole.ok) return rejected("invalid_output", whole.problem);
    const checked = worker.output && validate(worker.output, whole ? whole.value : unpack(value));
    return rejected("invalid_output", checked && !checked.ok ? checked.problem : undefined);
  }

  async function load(delivery: Delivery, value: Payload): Promise<void> {
    try {
      loaded.set(delivery, { ok: true, value: await artifacts.load(value) });
    } catch (error) {
      loaded.set(delivery, { ok: false, problem: messageOf(error) });
    }
  }

  return {
    hold(delivery) {
      const { event } = delivery;
      const refers = event.type === "Proposed" && event.kind === "result" && hasReferences(event.value);
      return refers && !loaded.has(delivery) ? load(delivery, event.value) : undefined;
    },
    observe(delivery) {
      const { event } = delivery;
      if (event.type === "Proposed") return event.problem === null ? checkProposed(event, loaded.get(delivery)) : null;
      if (event.type !== "AnswerRequest" || event.answer !== "change" || !event.input) return null;
      const proposal = state().proposals.get(event.proposal);
      return proposal ? checkInput(proposal.name, event.input) : null;
    },
  };
}
