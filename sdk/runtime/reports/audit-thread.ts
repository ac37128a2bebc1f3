// Replays one journal for an audit, on a thread of its own. `audit.ts` starts this.
import { parentPort } from "node:worker_threads";
import { serveReplays } from "../../../reports/audit/threads/serve.ts";
import { THREADED_CORES } from "./threaded-cores.ts";

if (parentPort) serveReplays(parentPort, THREADED_CORES);
