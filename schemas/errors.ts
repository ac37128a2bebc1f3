// Errors, sorted by whose fault they are.

/** What the user gave is wrong: a flag, a file, a policy, a definition. The CLI exits with 2. */
export class InputError extends Error {
  override readonly name = "InputError";
}

/** The log cannot be used as it stands: it is damaged, full, locked or out of reach. The CLI exits with 1. */
export class LogError extends Error {
  override readonly name = "LogError";
}

/** Whoever ran the attempt is gone. It costs the task no retry. */
export class AttemptLost extends Error {
  override readonly name = "AttemptLost";
}

/** The message of whatever was thrown. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message || thrown.name : String(thrown);
}
