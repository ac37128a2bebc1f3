// One attempt of a model worker: it asks the model, runs the tools that the model calls, and goes on until it answers.
import type { ModelMessage, ToolResultPart } from "ai";
import { reasonOf } from "../../infra/secrets/redact.ts";
import { modelName } from "../../schemas/definitions/models.ts";
import type { Meter, WorkerContext } from "../../schemas/definitions/workers.ts";
import { clip } from "../../schemas/events/parts.ts";
import { callModel, unfinishedError } from "./call.ts";
import type { ModelReply, ModelRequest, ToolCall } from "./generate.ts";
import { type PricedModel, priced } from "./price.ts";
import { type Prompt, promptOf } from "./prompt.ts";
import { Repeats } from "./repeats.ts";
import type { AnswerFormat } from "./replies.ts";
import { runTool, type Tool } from "./tools.ts";

export interface Agent {
  /** The first choice, and then its fallbacks. */
  models: PricedModel[];
  instructions: string;
  tools: Tool[];
  /** Undefined where the result is text. */
  format: AnswerFormat<unknown> | undefined;
  maxSteps: number;
  settings: Pick<ModelRequest, "maxOutputTokens" | "temperature" | "providerOptions">;
}

interface CallsTurn {
  calls: ToolCall[];
  message: ModelMessage | null;
  /** Absent in turns that earlier releases recorded. Their calls were proposed verbatim, and must replay that way. */
  version?: 2;
}

interface DiscardedTurn {
  discarded: "answer" | "cutOff" | "refusal";
  /** The problem and the text are absent in turns that earlier releases recorded. */
  problem?: string;
  text?: string;
}

/** What came of one call. It is recorded, so an attempt that resumes another asks the model nothing twice. */
type ModelTurn = { result: unknown } | CallsTurn | DiscardedTurn;

/** After this many answers in a row that do not fit, the provider is asked to enforce the schema for one call. */
const MAX_MISFITS = 3;
const QUOTED_REPLY_LENGTH = 1_000;

export class ToolLoop {
  readonly #agent: Agent;
  readonly #context: WorkerContext;
  readonly #prompt: Prompt;
  readonly #repeats: Repeats;
  #usedTools = false;
  /** These count the discarded replies since the model last called a tool. */
  #misfits = 0;
  #cutOffs = 0;

  constructor(agent: Agent, input: unknown, context: WorkerContext) {
    this.#agent = agent;
    this.#context = context;
    this.#prompt = promptOf(agent.instructions, input, agent.format?.described, context);
    this.#repeats = new Repeats(context);
  }

  async run(): Promise<unknown> {
    const { maxSteps, models, tools } = this.#agent;
    if (tools.some(({ target }) => target.kind === "action")) await this.#repeats.recall();
    for (let step = 1; step <= maxSteps; step++) {
      // After a failure these names are new, so the transcript starts afresh.
      const label = `${this.#context.assignment.failures}.${step}`;
      const turn = (await this.#context.record<unknown>(`turn ${label}`, () => this.#ask(models))) as ModelTurn;
      if ("result" in turn) return turn.result;
      if ("discarded" in turn) this.#correct(turn);
      else await this.#runTools(turn, label);
    }
    throw new Error(`max_steps: the model gave no usable answer in ${maxSteps} calls`);
  }

  /** Asks each model in turn, until one gives a reply that the loop can go on from. */
  async #ask(models: PricedModel[]): Promise<ModelTurn> {
    const [model, ...others] = models as [PricedModel, ...PricedModel[]];
    try {
      const turn = await callModel(this.#context, model, this.#request(), (reply, meter) => this.#read(reply, meter));
      const code = "discarded" in turn && this.#reasonToGiveUp(turn, others.length > 0);
      if (code) throw unfinishedError(model, { code, reason: turn.problem ?? "" });
      return turn;
    } catch (error) {
      if (others.length === 0 || this.#context.signal.aborted) throw error;
      this.#context.workaround(`model:${modelName(priced(model).model)}`, reasonOf(error));
      return this.#ask(others);
    }
  }

  /** The code to give up on a model with, unless it is worth asking that model again. */
  #reasonToGiveUp({ discarded }: DiscardedTurn, hasFallback: boolean): string | undefined {
    if (discarded === "refusal") return "model_refused";
    if (discarded === "cutOff") return hasFallback || this.#cutOffs > 0 ? "model_cut_off" : undefined;
    return hasFallback && this.#misfits >= MAX_MISFITS ? "invalid_output" : undefined;
  }

  #request(): ModelRequest {
    const { tools, format, settings } = this.#agent;
    // Many servers cannot both offer tools and enforce a schema, so a call that does the second turns the tools off.
    const enforced = tools.length === 0 || this.#misfits % (MAX_MISFITS + 1) === MAX_MISFITS;
    return {
      ...this.#prompt,
      ...settings,
      tools: tools.map(({ name, description, schema }) => ({ name, description, schema })),
      format: enforced ? format?.strict : undefined,
    };
  }

  #read({ text, calls, message, unfinished }: ModelReply, meter: Meter): ModelTurn {
    function discard(discarded: DiscardedTurn["discarded"], problem: string): ModelTurn {
      meter.discard(problem);
      return { discarded, problem, text: clip(text, QUOTED_REPLY_LENGTH).toWellFormed() };
    }

    if (unfinished) return discard(unfinished.code === "model_cut_off" ? "cutOff" : "refusal", unfinished.reason);
    if (calls.length > 0)
      return { calls, message: message && JSON.parse(JSON.stringify(message, withoutLostDigits)), version: 2 };
    const { format } = this.#agent;
    // A model that has done its work through tools may have nothing to add.
    if (!format) return text.trim() || this.#usedTools ? { result: text } : discard("answer", "it is empty");
    const read = format.read(text);
    return read.ok ? { result: read.value.json } : discard("answer", read.problem);
  }

  /** Tells the model why its reply was thrown away. */
  #correct({ discarded, problem, text }: DiscardedTurn): void {
    if (problem === undefined) return;
    const { tools, format } = this.#agent;
    const advice = [
      `That reply was not used: ${problem}.`,
      discarded === "cutOff" && "Any tool call in it was not run. Be brief.",
      tools.length > 0 && "If there is more to do, call a tool.",
      format ? "Give your final answer as JSON alone, fitting the schema." : "Give your final answer as text.",
    ];
    if (text?.trim()) this.#prompt.messages.push({ role: "assistant", content: text });
    this.#prompt.messages.push({ role: "user", content: advice.filter(Boolean).join(" ") });
    if (discarded === "cutOff") this.#cutOffs++;
    else this.#misfits++;
  }

  async #runTools({ calls, message, version }: CallsTurn, label: string): Promise<void> {
    const scope = { context: this.#context, tools: this.#agent.tools, repeats: this.#repeats, verbatim: !version };
    const running = calls.map(async (call, index): Promise<ToolResultPart> => {
      const output = await runTool(scope, call, `read ${label}.${index}`);
      return { type: "tool-result", toolCallId: call.id, toolName: call.name, output };
    });
    const results = await Promise.all(running);
    await this.#repeats.endTurn();
    this.#prompt.messages.push(...(message ? [message] : []), { role: "tool", content: results });
    this.#usedTools = true;
    this.#misfits = 0;
    this.#cutOffs = 0;
  }
}

/** The transcript must be fit for the log. The call itself is refused from the model's own text. */
function withoutLostDigits(_key: string, value: unknown): unknown {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER ? "(too many digits)" : value;
}
