// All that `pawl` exports. Each name is a promise for good.
export type {
  Action,
  Fact,
  Outcome,
  Pending,
  Subject,
  Verifier,
  Vote,
  Worker,
  WorkerContext,
} from "../schemas/definitions.ts";
export { accepted, Refused } from "../schemas/definitions.ts";
export { action } from "./action.ts";
export { type Colony, colony } from "./colony.ts";
export { fact } from "./fact.ts";
export { judge } from "./judge.ts";
export type { Approval } from "./operations.ts";
export { type Plan, plan } from "./plan.ts";
export type { MissionResult } from "./results.ts";
export { type Mission, type OpenOptions, open, type Runtime } from "./runtime.ts";
export { verifier } from "./verifier.ts";
export { worker } from "./worker.ts";
