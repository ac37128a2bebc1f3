// One call to a model through the AI SDK, reserved against the budget before it is made.
import type { LanguageModel, ModelMessage, ToolSet } from "ai";
import type { JsonSchema } from "../../schemas/catalog.ts";
import type { Meter, WorkerContext } from "../../schemas/definitions.ts";
import type { Model } from "../../schemas/models.ts";
import { type PricedModel, priced } from "./price.ts";
import type { Prompt } from "./prompt.ts";

export interface Request extends Prompt {
  maxOutputTokens: number;
  temperature: number | undefined;
  tools?: { name: string; description: string; schema: JsonSchema }[];
  /** Asks the provider to hold the reply to this schema, and to call no tool. */
  format: JsonSchema | undefined;
}

export interface Reply {
  text: string;
  /** `input` is the model's own text, so that no digit of it is lost before it is checked. */
  calls: { id: string; name: string; input: string }[];
  /** What the transcript gets, with whatever the provider needs to see again. */
  message: ModelMessage | null;
  /** It ran into `maxOutputTokens`. */
  cutOff: boolean;
}

type Provider = Extract<LanguageModel, { specificationVersion: "v3" }>;

/** Text takes about four bytes a token, and JSON fewer, so this rarely reserves too little. */
const BYTES_PER_TOKEN = 2;

/** `use` runs before the cost is reported, so that it can say what became of the reply. */
export function callModel<T>(
  context: WorkerContext,
  given: PricedModel,
  request: Request,
  use: (reply: Reply, meter: Meter) => T,
): Promise<T> {
  const { model, price } = priced(given);
  const costOf = (input: number, output: number) => ({
    tokens: input + output,
    costMicros: Math.ceil(input * price.input + output * price.output),
  });
  const estimate = Math.ceil(Buffer.byteLength(JSON.stringify(request)) / BYTES_PER_TOKEN);
  return context.spend(model, costOf(estimate, request.maxOutputTokens), async (meter) => {
    const { reply, usage } = await generate(model, request, context.signal);
    meter.charge(costOf(usage.inputTokens ?? estimate, usage.outputTokens ?? request.maxOutputTokens));
    return use(reply, meter);
  });
}

export function loadAiSdk(): Promise<typeof import("ai")> {
  return import("ai").catch((error) => {
    throw new Error("a model needs the AI SDK: install the `ai` package, version 6", { cause: error });
  });
}

async function generate(model: Model, request: Request, abortSignal: AbortSignal) {
  const { generateText, jsonSchema, gateway } = await loadAiSdk();
  const { system, messages, maxOutputTokens, temperature, tools = [], format } = request;
  const provider = (
    typeof model === "string" ? (globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway).languageModel(model) : model
  ) as Provider;
  const toolSet: ToolSet = Object.fromEntries(
    tools.map(({ name, description, schema }) => [name, { description, inputSchema: jsonSchema(schema) }]),
  );
  const calls: Reply["calls"] = [];
  const result = await generateText({
    model: watched(provider, request, calls),
    system,
    messages,
    maxOutputTokens,
    abortSignal,
    ...(temperature !== undefined && { temperature }),
    ...(tools.length > 0 && { tools: toolSet, toolChoice: format ? "none" : "auto" }),
  });
  const message = result.response.messages.find(({ role }) => role === "assistant") ?? null;
  return {
    reply: { text: result.text, calls, message, cutOff: result.finishReason === "length" },
    usage: result.usage,
  };
}

/**
 * Collects the tool calls as the model wrote them. Each gets an id of its own, since the AI SDK gives calls that share
 * an id the first one's input.
 */
function watched(provider: Provider, { messages, format }: Request, calls: Reply["calls"]): Provider {
  const parts = messages.flatMap(({ content }): unknown[] => (Array.isArray(content) ? content : []));
  const taken = new Set(parts.map((part) => (part as { toolCallId?: string }).toolCallId));
  return {
    specificationVersion: provider.specificationVersion,
    provider: provider.provider,
    modelId: provider.modelId,
    supportedUrls: provider.supportedUrls,
    doStream: (options) => provider.doStream(options),
    async doGenerate(options) {
      const generated = await provider.doGenerate(
        format ? { ...options, responseFormat: { type: "json", schema: format } } : options,
      );
      const content = generated.content.map((part) => {
        if (part.type !== "tool-call") return part;
        const id = taken.has(part.toolCallId) ? `call_${messages.length}_${calls.length}` : part.toolCallId;
        taken.add(id);
        calls.push({ id, name: part.toolName, input: part.input });
        return { ...part, toolCallId: id };
      });
      return { ...generated, content };
    },
  };
}
