// All that `pawl` exports. Each name is a promise for good.

export type { Action, Fact } from "../schemas/actions.ts";
export { accepted, Refused } from "../schemas/actions.ts";
export { GatewayError } from "../schemas/api/errors.ts";
export type {
  Message,
  Outcome,
  Pending,
  Subject,
  Verifier,
  Vote,
  Worker,
  WorkerContext,
} from "../schemas/definitions.ts";
export { action } from "./action.ts";
export { type Colony, colony } from "./colony.ts";
export { type Consumer, consumer } from "./consumer/index.ts";
export type { RunningConsumer } from "./consumer/running.ts";
export { fact } from "./fact.ts";
export { type GatewayClient, gatewayClient } from "./gateway-client.ts";
export { type HttpReceipt, httpAction } from "./http/action.ts";
export { judge } from "./judge.ts";
export { type McpReceipt, mcpActions } from "./mcp/index.ts";
export { message } from "./message.ts";
export { modelWorker } from "./models/model-worker.ts";
export { votingWorker } from "./models/voting-worker.ts";
export { type Plan, plan } from "./plan.ts";
export type { PlanBuilder } from "./plans/builder.ts";
export type { Ref } from "./plans/references.ts";
export { postgresAction } from "./postgres/action.ts";
export { records } from "./records.ts";
export type { MissionResult } from "./results.ts";
export { type Mission, open, type Runtime } from "./runtime.ts";
export { verifier } from "./verifier.ts";
export { worker } from "./worker.ts";
