// Logs are JSON lines on stderr, so that stdout holds results alone.
import { destination, type Logger, pino } from "pino";
import { InputError } from "../../schemas/errors.ts";

export type { Logger };

const LEVELS = ["silent", "fatal", "error", "warn", "info", "debug", "trace"];

export function createLogger(level = process.env.PAWL_LOG_LEVEL || "warn"): Logger {
  if (!LEVELS.includes(level)) throw new InputError(`The log level is one of ${LEVELS.join(", ")}, not "${level}".`);
  return pino({ level, base: { pid: process.pid } }, destination({ fd: 2, sync: true }));
}
