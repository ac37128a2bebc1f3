// Replays one journal for an audit, on a thread of its own. `audit.ts` starts this.
import { parentPort } from "node:worker_threads";
import { serveReplays } from "../../../reports/audit/threads/serve.ts";
import { council } from "../../../services/council/decide.ts";
import { orchestrator } from "../../../services/orchestrator/decide.ts";

if (parentPort) serveReplays(parentPort, [orchestrator, council]);
