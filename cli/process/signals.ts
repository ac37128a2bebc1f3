// Ctrl-C and SIGTERM: the first asks for a stop in good order, and the second ends the process at once.
import { constants } from "node:os";
import { exitProcess } from "../../infra/async/strays.ts";
import type { Lifetime } from "../../sdk/runtime/lifetime.ts";
import { remark } from "../output/terminal.ts";

type StopSignal = "SIGINT" | "SIGTERM";

/** npm passes on a Ctrl-C that the terminal has already sent to the whole group, so one press can arrive twice. */
const SAME_PRESS_MS = 500;

/** What a shell reports for a process that the signal ended. */
export const exitCodeOf = (signal: StopSignal) => 128 + constants.signals[signal];

export function onStopSignal(stop: (signal: StopSignal) => void): void {
  let askedAt: number | undefined;
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    process.on(signal, () => {
      if (askedAt === undefined) {
        askedAt = performance.now();
        remark("Stopping once the calls under way have ended. Press Ctrl-C again to stop at once.");
        stop(signal);
      } else if (performance.now() - askedAt > SAME_PRESS_MS) {
        exitProcess(exitCodeOf(signal));
      }
    });
  }
}

/** For a server: resolves once a signal has closed it, and throws the failure if anything else stopped it. */
export async function untilStopped(lifetime: Lifetime): Promise<void> {
  onStopSignal(() => void lifetime.close());
  const failure = await lifetime.stopped;
  if (failure) throw failure;
}
