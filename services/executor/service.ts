// The only place where an effect leaves the runtime.

import { setMaxListeners } from "node:events";
import type { Host } from "../../infra/shell/host.ts";
import { JournalShell, type PartitionOwner } from "../../infra/shell/journal.ts";
import { owning } from "../../infra/shell/owning.ts";
import type { Running } from "../../infra/shell/running.ts";
import { type Parts, requireImplemented } from "../../schemas/definitions/workers.ts";
import { TargetCaller } from "./calls.ts";
import { executor } from "./decide.ts";
import { inspect, migrate } from "./inspect.ts";
import type { CallResult } from "./results.ts";
import type { ExecutorState, OpenEffectState } from "./state.ts";

export async function startExecutor(host: Host, parts: Parts): Promise<Running> {
  requireImplemented(
    "executor",
    "execute",
    [...parts.actions.values()].filter(({ effect }) => !effect),
  );
  const caller = new TargetCaller(host, parts);
  const partitions = await owning(host, executor, (owner) => own(host, parts, caller, owner));
  return {
    ready: partitions.ready,
    async finish() {
      await partitions.finish();
      await caller.finish();
    },
    close() {
      partitions.close();
      caller.close();
    },
  };
}

function own(host: Host, parts: Parts, caller: TargetCaller, owner: PartitionOwner): Running {
  const { hub } = host;
  const calls = new Set<Promise<void>>();
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const restoredAt = () => (hub.keyring.restore?.open ? hub.keyring.restore.at : null);

  const shell: JournalShell<"effects", ExecutorState> = new JournalShell(host, executor, owner, {
    hold: () => (stopping.signal.aborted ? new Promise(() => {}) : undefined),
    observe: ({ event }) => {
      if (event.type === "MigrationRequested") return migrate(parts.actions, event);
      return event.type === "ProposalApproved" ? inspect(parts, event, restoredAt()) : null;
    },
    onClaimed: () => shell.observe({ type: "Restarted", restoredAt: restoredAt() }),
    // Outcomes that share a write go on through every service as one batch, and each write costs more than a step.
    canWait: ({ type }) => type === "EffectApplied" && calls.size > 1,
    onDecided(event) {
      if (event.type === "EffectApplied" || event.type === "EffectFailed") caller.forget(event.key);
      if (event.type !== "EffectStarted" && event.type !== "EffectResent" && event.type !== "LookupStarted") return;
      const pending = perform(shell.state.effects.must(event.key))
        .catch(hub.fail)
        .finally(() => calls.delete(pending));
      calls.add(pending);
    },
  });

  async function perform(effect: OpenEffectState): Promise<void> {
    const { key, call: begun } = effect;
    // Catching up first means that a cancellation behind an old approval is read before the approval is used.
    await shell.ready;
    if (!(await shell.synced()) || shell.closed || !begun || shell.state.effects.get(key)?.call !== begun) return;
    const report = (ended: CallResult) =>
      shell.observe({ type: "CallEnded", key, stamp: begun.stamp, call: begun.kind, waitMs: 0, ...ended });
    // Nothing may be awaited between this check and the call.
    const barred = begun.kind === "send" && (effect.withheld || hub.clock.now() > effect.deadline);
    if (barred) return report({ result: "unsent", detail: "it was not sent" });
    const ended = await (begun.kind === "send"
      ? caller.send(effect, report)
      : caller.lookUp(effect, report, stopping.signal));
    await hub.gather();
    report(ended);
  }

  return {
    ready: shell.ready,
    warm: shell.warm,
    async finish() {
      stopping.abort();
      await Promise.all(calls);
      await shell.finish();
    },
    close() {
      stopping.abort();
      shell.close();
    },
  };
}
