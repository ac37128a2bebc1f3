// Error messages from user code go into the log, which is kept for good. Clients like to quote credentials in them.
import { messageOf } from "../schemas/errors.ts";
import { clip } from "../schemas/events/parts.ts";

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/i;
const SHORTEST_SECRET = 8;
const REASON_LENGTH = 2_000;

const PATTERNS: [RegExp, string][] = [
  [/(:\/\/[^\s/:@]{0,200}):[^\s/@]{1,200}@/g, "$1:[redacted]@"],
  [/\b(Bearer|Basic) (?=[\w.~+/-]*[\d=])[\w.~+/=-]{8,}/g, "$1 [redacted]"],
  [/\b((?:api[_-]?key|access[_-]?token|token|secret|password)=)[^\s&"']+/gi, "$1[redacted]"],
];

/** The message of whatever user code threw, fit for the log. */
export function reasonOf(thrown: unknown): string {
  const cause = thrown instanceof Error && thrown.cause instanceof Error ? ` (${messageOf(thrown.cause)})` : "";
  return redact(messageOf(thrown) + cause);
}

export function redact(text: string): string {
  let reason = clip(text, 2 * REASON_LENGTH);
  for (const [name, value = ""] of Object.entries(process.env)) {
    if (value.length >= SHORTEST_SECRET && SECRET_NAME.test(name)) reason = reason.replaceAll(value, "[redacted]");
  }
  for (const [pattern, replacement] of PATTERNS) reason = reason.replace(pattern, replacement);
  return clip(reason, REASON_LENGTH);
}
