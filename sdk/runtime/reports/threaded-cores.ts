import { council } from "../../../services/council/decide.ts";
import { orchestrator } from "../../../services/orchestrator/decide.ts";

/** An audit replays each of these on a thread of its own, since they take half of its time. */
export const THREADED_CORES = [orchestrator, council];
