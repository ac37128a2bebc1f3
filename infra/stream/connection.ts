import type { Keyring } from "../keys/keyring.ts";
import type { Log } from "../log/port.ts";
import type { Logger } from "../telemetry/logger.ts";
import type { Clock } from "../time/clock.ts";

/** What feeds and outboxes share. */
export interface LogConnection {
  readonly log: Log;
  readonly keyring: Keyring;
  readonly clock: Clock;
  readonly logger: Logger;
  /** Aborts when the process is done with the log, or has failed. */
  readonly signal: AbortSignal;
  /** Stops everything: for a damaged log or a broken invariant. */
  readonly fail: (error: unknown) => void;
}
