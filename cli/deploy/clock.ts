// `pawl clock reset`.
import type { CommonFlags } from "../flags/common.ts";
import { print, printJson } from "../output/terminal.ts";
import { withHost } from "../process/with-log.ts";

export async function resetClock(flags: CommonFlags): Promise<void> {
  await withHost(flags, "guest", ({ hub, authority }, lifetime) =>
    lifetime.starting(authority.resetClock(hub.clock.now())),
  );
  if (flags.json) printJson({ reset: true });
  else print("Start the services within a day. Each journal then goes back to the present time.");
}
