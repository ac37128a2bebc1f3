// A mission from its start, through its plan's steps, to its end.

import type { Identity } from "../../infra/keys/keyring.ts";
import type { Of } from "../../schemas/batches.ts";
import { digest } from "../../schemas/digest.ts";
import { messageOf } from "../../schemas/errors.ts";
import type { Command } from "../../schemas/events/commands.ts";
import type { MissionEvent } from "../../schemas/events/missions.ts";
import { clip, type Ending, MAX_PAYLOAD_BYTES, type Payload, pack, unpack } from "../../schemas/events/parts.ts";
import type { Json } from "../../schemas/json.ts";
import { fill, PlanGraph } from "../../schemas/plan.ts";
import { startDigest } from "./evolve.ts";
import { type Decision, type Mission, planOf, type State, taskKey } from "./state.ts";

export const NOTHING = pack(null);

export function refusal(signer: Identity, mission: string | null, code: string, reason: string): MissionEvent {
  return { type: "InputRefused", mission, signer: signer.principal, code, reason };
}

export function* publishPlan(state: State, { plan }: Of<Command, "PublishPlan">, signer: Identity): Decision {
  const hash = digest(plan.text);
  if (state.plans.get(hash)) return;
  if (PlanGraph.safeParse(unpack(plan)).success) yield { type: "PlanPublished", hash, plan };
  else yield refusal(signer, null, "invalid_plan", "the plan is not well formed");
}

export function* startMission(state: State, command: Of<Command, "StartMission">, signer: Identity): Decision {
  const { mission, scope, plan, input, by } = command;
  const earlier = state.started.get(mission);
  if (earlier === startDigest(command)) return;
  if (earlier)
    return yield refusal(signer, mission, "id_taken", `mission ${mission} was already started with other input`);
  if (/\p{Cc}/u.test(mission + scope))
    return yield refusal(signer, null, "invalid_id", "an id or scope holds a control character");
  if (!state.plans.get(plan)) return yield refusal(signer, mission, "unknown_plan", `no plan is published as ${plan}`);
  yield { type: "MissionStarted", mission, scope, plan, input, by };
  yield* proceed(state, state.missions.must(mission));
}

/** Opens the plan's next task, or closes the mission after the last. */
export function* proceed(state: State, mission: Mission): Decision {
  const plan = planOf(state, mission.id);
  const step = plan.steps[mission.values.length - 1];
  let value: Payload;
  try {
    value = resolve(step ? step.input : plan.output, mission);
  } catch (error) {
    return yield* close(
      state,
      mission,
      "failed",
      `${step ? `the input of ${step.task}` : "the output"}: ${messageOf(error)}`,
    );
  }
  if (step)
    yield {
      type: "TaskOpened",
      mission: mission.id,
      task: step.task,
      worker: step.worker,
      input: value,
      delegation: null,
    };
  else yield { type: "MissionClosing", mission: mission.id, status: "done", output: value, reason: "" };
}

function resolve(template: Json, { values }: Mission): Payload {
  const value = pack(fill(template, (step) => unpack(values[step] ?? NOTHING)));
  if (Buffer.byteLength(value.text) > MAX_PAYLOAD_BYTES) throw new Error(`it is over ${MAX_PAYLOAD_BYTES} bytes`);
  return value;
}

/** Children first. */
export function* cancelTasks(state: State, mission: string, paths: string[]): Decision {
  for (const task of paths.toReversed()) {
    const { attempt } = state.tasks.must(taskKey({ mission, task }));
    yield { type: "TaskEnded", mission, task, attempt, status: "cancelled", output: NOTHING, reason: "" };
  }
}

export function* close(state: State, mission: Mission, status: Ending, reason: string): Decision {
  yield* cancelTasks(state, mission.id, mission.tasks);
  yield { type: "MissionClosing", mission: mission.id, status, output: NOTHING, reason: clip(reason) };
}
