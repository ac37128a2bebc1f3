// Bugs that the simulation must find. Each is an edit made while loading, and `sign` is what it must be reported as.
import type { Edit } from "./load.ts";

export const PLANTED: Record<string, Edit & { sign: RegExp }> = {
  "the executor sends before its intent is durable": {
    file: "services/executor/service.ts",
    from: "!(await shell.synced()) || ",
    to: "",
    sign: /^(no verdict|sent with no durable intent)/,
  },
  "the executor does not look at its deadline": {
    file: "services/executor/service.ts",
    from: " || hub.clock.now() > effect.deadline",
    to: "",
    sign: /^sent too late/,
  },
  "a lookup's 'absent' is believed at once": {
    file: "services/executor/recovery.ts",
    from: "begunAt >= conclusiveAt",
    to: "true",
    sign: /^duplicated/,
  },
  "an effect is sent again after the target has forgotten its key": {
    file: "services/executor/recovery.ts",
    from: "<= startedAt + recovery.idempotentForMs",
    to: "> 0",
    sign: /^duplicated/,
  },
  "a restore is ignored": {
    file: "services/executor/decide.ts",
    from: "const maybeSent = ",
    to: "const maybeSent = false && ",
    sign: /^duplicated/,
  },
  "a retry is not matched to what the task did before": {
    file: "services/council/places.ts",
    from: "task.places.length === 0",
    to: "true",
    sign: /^repeated/,
  },
  "a cap does not count what is reserved": {
    file: "services/council/progress.ts",
    from: "return reserve(state, proposal, event.charges);",
    to: "return;",
    sign: /^cap/,
  },
  "a lock lets everyone in": {
    file: "services/council/locks.ts",
    from: "state.locks.must(key)[0] === proposal.proposal",
    to: "true",
    sign: /^lock/,
  },
  "a write that landed twice is read twice": {
    file: "infra/shell/merge.ts",
    from: "else if (!this.#positions.has(item))",
    to: "else",
    sign: /^audit/,
  },
  "a former owner's writes count": {
    file: "infra/stream/chain.ts",
    from: 'if (seal.epoch < cursor.epoch) return { kind: "void" };',
    to: 'if (seal.epoch < cursor.epoch) return { kind: "batch", cursor };',
    sign: /^audit|stopped by itself/,
  },
};
