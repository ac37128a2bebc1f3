// Errors, sorted by whose fault they are.

interface CodedErrorOptions extends ErrorOptions {
  code?: string;
}

/** What the user gave is wrong: a flag, a file, a policy, a definition. The CLI exits with 2. */
export class InputError extends Error {
  override readonly name = "InputError";
  /** Stable, unlike the message. A message that starts with a code, as in `id_taken: …`, gives it. */
  readonly code: string;

  constructor(message: string, options: CodedErrorOptions = {}) {
    super(message, options);
    this.code = options.code ?? /^([a-z]+(?:_[a-z]+)+): /.exec(message)?.[1] ?? "invalid_input";
  }
}

/** The log cannot be used as it stands: it is damaged, full, locked or out of reach. The CLI exits with 1. */
export class LogError extends Error {
  override readonly name = "LogError";
  /** Stable, unlike the message. */
  readonly code: string;

  constructor(message: string, options: CodedErrorOptions = {}) {
    super(message, options);
    this.code = options.code ?? "log_unavailable";
  }
}

/** Whoever ran the attempt is gone. It costs the task no retry. */
export class AttemptLost extends Error {
  override readonly name = "AttemptLost";
}

/** The message of whatever was thrown. It never throws itself, though a user's value may when it is read. */
export function messageOf(thrown: unknown): string {
  try {
    if (thrown instanceof Error) return String(thrown.message || thrown.name);
    if (typeof thrown !== "object" || thrown === null) return String(thrown);
    return "message" in thrown && typeof thrown.message === "string" ? thrown.message : String(thrown);
  } catch {
    return "a value was thrown that cannot be shown as text";
  }
}
