import type { LanguageModel } from "ai";

type V3Model = Extract<LanguageModel, { specificationVersion: "v3" }>;
type ScriptedCall = Parameters<V3Model["doGenerate"]>[0];
type Generated = Awaited<ReturnType<V3Model["doGenerate"]>>;
type Chunk = Awaited<ReturnType<V3Model["doStream"]>>["stream"] extends ReadableStream<infer Part> ? Part : never;

interface ScriptedTurn {
  text?: string;
  /** Sent as JSON text, as for structured output. */
  object?: unknown;
  /** An `input` that is a string is sent as it is, so that it can be malformed. */
  toolCalls?: readonly { name: string; input: unknown; id?: string }[];
  /** The default is one token for every four characters. */
  usage?: { inputTokens: number; outputTokens: number };
  finishReason?: Generated["finishReason"]["unified"];
}

/** An Error is thrown. */
export type Reply = string | ScriptedTurn | Error;

export interface ScriptedModel extends V3Model {
  /** What each call was given: its prompt, tools and settings. */
  readonly calls: readonly ScriptedCall[];
}

/**
 * A model of the AI SDK that gives these replies in order, and throws when they run out. A function is asked each time.
 *
 * @example
 * const model = scriptedModel([{ toolCalls: [{ name: "refund", input: { orderId: "A-17", amountCents: 900 } }] }, "Done."]);
 */
export function scriptedModel(
  script: readonly Reply[] | ((call: ScriptedCall, index: number) => Reply | PromiseLike<Reply>),
  { modelId = "scripted" }: { modelId?: string } = {},
): ScriptedModel {
  const calls: ScriptedCall[] = [];

  async function doGenerate(call: ScriptedCall): Promise<Generated> {
    const index = calls.push(call) - 1;
    const reply = typeof script === "function" ? await script(call, index) : script[index];
    if (reply === undefined) throw new Error(`The script of ${modelId} has no reply for call ${index + 1}.`);
    if (reply instanceof Error) throw reply;
    return generated(typeof reply === "string" ? { text: reply } : reply, call, index);
  }

  return {
    specificationVersion: "v3",
    provider: "pawl.testing",
    modelId,
    supportedUrls: {},
    calls,
    doGenerate,
    doStream: async (call) => ({ stream: streamOf(await doGenerate(call)) }),
  };
}

function generated(turn: ScriptedTurn, call: ScriptedCall, index: number): Generated {
  const text = turn.object === undefined ? turn.text : JSON.stringify(turn.object);
  const toolCalls = (turn.toolCalls ?? []).map(({ name, input, id }, place) => ({
    type: "tool-call" as const,
    toolCallId: id ?? `call-${index + 1}-${place + 1}`,
    toolName: name,
    input: typeof input === "string" ? input : JSON.stringify(input),
  }));
  if (text === undefined && toolCalls.length === 0)
    throw new Error(`Reply ${index + 1} of the script has no text, object or toolCalls. Write data as { object: … }.`);
  const content = [...(text === undefined ? [] : [{ type: "text" as const, text }]), ...toolCalls];
  const tokensIn = (value: unknown) => Math.ceil(JSON.stringify(value).length / 4);
  const { inputTokens = tokensIn(call.prompt), outputTokens = tokensIn(content) } = turn.usage ?? {};
  return {
    content,
    finishReason: { unified: turn.finishReason ?? (toolCalls.length > 0 ? "tool-calls" : "stop"), raw: undefined },
    usage: {
      inputTokens: { total: inputTokens, noCache: inputTokens, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: outputTokens, text: outputTokens, reasoning: 0 },
    },
    warnings: [],
  };
}

function streamOf({ content, finishReason, usage }: Generated): ReadableStream<Chunk> {
  return new ReadableStream({
    start(stream) {
      stream.enqueue({ type: "stream-start", warnings: [] });
      for (const part of content) {
        if (part.type === "tool-call") stream.enqueue(part);
        if (part.type !== "text") continue;
        stream.enqueue({ type: "text-start", id: "text" });
        stream.enqueue({ type: "text-delta", id: "text", delta: part.text });
        stream.enqueue({ type: "text-end", id: "text" });
      }
      stream.enqueue({ type: "finish", finishReason, usage });
      stream.close();
    },
  });
}
