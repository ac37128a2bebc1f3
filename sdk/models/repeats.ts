// Code that proposes the same thing twice means it twice, but a model usually does not. This keeps a model's equal
// calls to one effect. Within an attempt it answers them itself. Across attempts the council matches them, and this
// only remembers what was applied, and in which order, so that the model can be told.
import type { Action } from "../../schemas/definitions/actions.ts";
import type { Outcome, WorkerContext } from "../../schemas/definitions/workers.ts";
import { clip } from "../../schemas/events/parts.ts";
import { digest } from "../../schemas/values/digest.ts";
import { canonical } from "../../schemas/values/json.ts";
import { validate } from "../../schemas/values/validation.ts";

const QUOTE_LENGTH = 200;

interface ModelEffect {
  action: string;
  /** Equal for calls that would send the same input to the same action. */
  hash: string;
  quote: string;
}

interface ModelToolCall extends ModelEffect {
  outcome: Promise<Outcome>;
}

type ToldOutcome = Outcome | { status: "applied"; receipt: unknown; repeated: true; note: string };

export class Repeats {
  readonly #context: WorkerContext;
  /** What the task has applied, oldest first, in this attempt and in the failed ones before it. */
  readonly #applied: ModelEffect[] = [];
  /** What this attempt proposed in earlier turns, and was applied. */
  readonly #settled: ModelToolCall[] = [];
  /** What it has proposed in the current turn. */
  #current: ModelToolCall[] = [];
  #records = 0;

  constructor(context: WorkerContext) {
    this.#context = context;
  }

  /** Reads back what failed attempts applied. Each one's records end at the first that is missing. */
  async recall(): Promise<void> {
    const { assignment, record } = this.#context;
    for (let failures = 0; failures < assignment.failures; failures++) {
      for (let number = 1; ; number++) {
        const effects = await record<ModelEffect[] | null>(`applied ${failures}.${number}`, () => null);
        if (!effects) break;
        this.#applied.push(...effects);
      }
    }
  }

  /** With `meant`, the call is proposed even if it repeats another. */
  async propose(action: Action, input: unknown, { meant }: { meant: boolean }): Promise<ToldOutcome> {
    const effect = effectOf(action, input);
    if (!effect) return this.#context.propose(action, input);

    const before = [...this.#settled, ...this.#current].filter((call) => call.action === action.name);
    const equal = meant ? undefined : before.findLast(({ hash }) => hash === effect.hash);
    const outcome = equal?.outcome ?? this.#context.propose(action, input);
    if (!equal) this.#current.push({ ...effect, outcome });
    const first = await outcome;
    if (meant || first.status !== "applied") return first;

    const history = this.#applied.filter((each) => each.action === action.name);
    if (!equal && !history.some(({ hash }) => hash === effect.hash)) return first;

    // It is a repeat. Another input that was applied after the first call may have overwritten what that one did.
    const appliedHere = await appliedOf(before);
    const order = [...history, ...appliedHere.filter((call) => !history.some(({ hash }) => hash === call.hash))];
    const later = order.slice(order.findLastIndex(({ hash }) => hash === effect.hash) + 1);
    const between = later.findLast((other) => appliedHere.some(({ hash }) => hash === other.hash));
    return between ? ambiguous(effect, first.receipt, between) : repeated(first.receipt, later.at(-1));
  }

  /** Call this once every call of a turn has its outcome. A call that was refused or failed may then be made again. */
  async endTurn(): Promise<void> {
    const calls = await appliedOf(this.#current);
    this.#current = [];
    this.#settled.push(...calls);
    const effects = calls
      .filter((call) => !this.#applied.some(({ hash }) => hash === call.hash))
      .map(({ action, hash, quote }) => ({ action, hash, quote }));
    if (effects.length === 0) return;
    this.#applied.push(...effects);
    await this.#context.record(`applied ${this.#context.assignment.failures}.${++this.#records}`, () => effects);
  }
}

/** Inputs are compared as they would be sent, with defaults filled in. Undefined for one that will be refused. */
function effectOf(action: Action, input: unknown): ModelEffect | undefined {
  const checked = validate(action.input, input);
  if (!checked.ok) return undefined;
  try {
    const text = canonical(checked.value);
    return { action: action.name, hash: digest(`${action.name} ${text}`), quote: clip(text, QUOTE_LENGTH) };
  } catch {
    return undefined;
  }
}

async function appliedOf(calls: ModelToolCall[]): Promise<ModelToolCall[]> {
  const outcomes = await Promise.all(calls.map(({ outcome }) => outcome));
  return calls.filter((_call, index) => outcomes[index]?.status === "applied");
}

function repeated(receipt: unknown, latest: ModelEffect | undefined): ToldOutcome {
  const note = "This call was already applied, and was not sent again. The receipt is the first call's.";
  const since = latest ? ` After it, an earlier attempt applied ${latest.action} ${latest.quote}.` : "";
  return { status: "applied", receipt, repeated: true, note: note + since };
}

function ambiguous({ action, quote }: ModelEffect, receipt: unknown, between: ModelEffect): Outcome {
  const reason =
    `${action} ${quote} was already applied, with the receipt ${clip(JSON.stringify(receipt), QUOTE_LENGTH)}, ` +
    `and ${action} ${between.quote} was applied after it. This call was not sent, since it might do the same thing ` +
    "twice. If it is really needed again, say so in your answer.";
  return { status: "refused", code: "ambiguous_repeat", reason, rules: [] };
}
