// A stray error is one that no promise carries to its caller: a rejection that nobody handles, a throw in a timer, or a
// call of `process.exit`. Where Pawl owns the process, it goes to the call of user code that it came from.
import { AsyncLocalStorage } from "node:async_hooks";
import { inspect } from "node:util";

type OnStray = (error: Error) => void;

const owners = new AsyncLocalStorage<OnStray>();
let catching = false;

/** Ends the process, whoever's code is running. */
export const exitProcess = process.exit.bind(process);

/**
 * Runs user code, and gives `onStray` the stray errors of all that it starts. Without `onStray` they are only reported.
 * In a process that is not Pawl's own, they are left to that process.
 */
export function withStrayHandler<T>(onStray: OnStray | undefined, code: () => T): T {
  return catching ? owners.run(onStray ?? ignore, code) : code();
}

/** Settles as `code` does, or rejects at its first stray error. */
export function failingOnStrays<T>(code: () => T | PromiseLike<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    withStrayHandler(reject, async () => code()).then(resolve, reject);
  });
}

/** For a process that Pawl owns. No stray error ends it, since that would cut off every effect under way. */
export function catchStrays(report: (error: Error) => void): void {
  if (catching) return;
  catching = true;
  const onStray = (thrown: unknown) => {
    const error = asError(thrown);
    report(error);
    owners.getStore()?.(error);
  };
  process.on("uncaughtException", onStray);
  process.on("unhandledRejection", onStray);
  process.exit = (code) => {
    const error = new Error(`the colony's code called process.exit(${code ?? ""})`);
    const owner = owners.getStore();
    if (!owner) {
      report(error);
      // The command has not done its work, so it must not look like a success.
      return exitProcess(Number(code) || 1);
    }
    owner(error);
    throw error;
  };
}

/** Whatever was thrown, as an error that is safe to read. */
export function asError(thrown: unknown): Error {
  try {
    if (thrown instanceof Error) {
      // Reading these runs any getter now, where its throw is caught.
      void `${thrown.name}${thrown.message}${thrown.stack}${thrown.cause instanceof Error}`;
      return thrown;
    }
    if (typeof thrown !== "object" || thrown === null) return new Error(String(thrown));
    if ("message" in thrown && typeof thrown.message === "string") return new Error(thrown.message);
    // Its values are left out, since a thrown request or response may hold credentials.
    return new Error(`an object that is no Error was thrown, with the keys ${inspect(Object.keys(thrown))}`);
  } catch {
    return new Error("a value was thrown that cannot be shown as text");
  }
}

function ignore(): void {}
