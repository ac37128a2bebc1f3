// A loopback server that speaks OpenAI's two APIs and Anthropic's, and rejects the schemas that their strict modes do.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { onTestFinished } from "vitest";

const UNSUPPORTED = ["oneOf", "allOf", "not", "default", "propertyNames", "prefixItems"];

function checkStrict(node, root = node) {
  if (node === root && (node.type !== "object" || node.anyOf)) throw new Error("the root must be an object");
  const keyword = UNSUPPORTED.find((each) => each in node);
  if (keyword) throw new Error(`'${keyword}' is not permitted`);
  if (node.$ref) return checkReference(node, root);
  if (!node.type && !node.anyOf) throw new Error("schema must have a 'type' key");
  if (node.type === "object") {
    if (node.additionalProperties !== false) throw new Error("'additionalProperties' is required to be false");
    const optional = Object.keys(node.properties).find((name) => !node.required?.includes(name));
    if (optional) throw new Error(`'required' is missing '${optional}'`);
  }
  const children = [node.properties, node.anyOf, node.$defs].flatMap((group) => Object.values(group ?? {}));
  for (const child of [...children, ...(node.items ? [node.items] : [])]) checkStrict(child, root);
}

function checkReference({ $ref, ...others }, root) {
  if (Object.keys(others).length > 0) throw new Error("$ref cannot have keywords beside it");
  if ($ref !== "#" && !root.$defs?.[$ref.replace("#/$defs/", "")]) throw new Error(`${$ref} is not defined`);
}

function checkTool(schema) {
  if (schema.type !== "object") throw new Error("a tool's arguments must be an object");
  JSON.stringify(schema, (key, value) => {
    if (key === "$ref") checkReference({ $ref: value }, schema);
    return value;
  });
}

/** A reply is `{ text, calls, refusal, ending }`. Each takes 1,000 tokens, 800 of them cached, and gives 10. */
const APIS = {
  "/chat/completions": {
    read: (body) => ({
      format: body.response_format?.json_schema?.schema,
      tools: body.tool_choice === "none" ? [] : (body.tools ?? []).map((tool) => tool.function.parameters),
      maxTokens: body.max_completion_tokens ?? body.max_tokens,
    }),
    write: ({ text = null, calls = [], refusal, ending }) => ({
      choices: [
        {
          index: 0,
          finish_reason: ending ?? (calls.length > 0 ? "tool_calls" : "stop"),
          message: {
            role: "assistant",
            content: text,
            refusal,
            tool_calls: calls.map(({ name, input }, index) => ({
              id: `call_${index}`,
              type: "function",
              function: { name, arguments: JSON.stringify(input) },
            })),
          },
        },
      ],
      usage: { prompt_tokens: 1_000, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 800 } },
    }),
  },
  "/responses": {
    read: (body) => ({
      format: body.text?.format?.schema,
      tools: body.tool_choice === "none" ? [] : (body.tools ?? []).map((tool) => tool.parameters),
      maxTokens: body.max_output_tokens,
    }),
    write: ({ text, calls = [], refusal, ending }) => ({
      id: "resp",
      created_at: 1,
      incomplete_details: ending && { reason: ending === "length" ? "max_output_tokens" : ending },
      output: [
        {
          type: "message",
          role: "assistant",
          id: "msg",
          content: [
            ...(text ? [{ type: "output_text", text, annotations: [] }] : []),
            ...(refusal ? [{ type: "refusal", refusal }] : []),
          ],
        },
        ...calls.map(({ name, input }, index) => ({
          type: "function_call",
          id: `fc_${index}`,
          call_id: `call_${index}`,
          name,
          arguments: JSON.stringify(input),
        })),
      ],
      usage: { input_tokens: 1_000, output_tokens: 10, input_tokens_details: { cached_tokens: 800 } },
    }),
  },
  "/messages": {
    read: (body) => ({
      format: body.output_config?.format?.schema,
      tools: body.tool_choice?.type === "none" ? [] : (body.tools ?? []).map((tool) => tool.input_schema),
      maxTokens: body.max_tokens,
    }),
    write: ({ text, calls = [], refusal, ending = refusal && "content_filter" }) => ({
      type: "message",
      content: [
        ...(text ? [{ type: "text", text }] : []),
        ...calls.map(({ name, input }, index) => ({ type: "tool_use", id: `toolu_${index}`, name, input })),
      ],
      stop_reason:
        { length: "max_tokens", content_filter: "refusal" }[ending] ??
        ending ??
        (calls.length > 0 ? "tool_use" : "end_turn"),
      usage: { input_tokens: 200, output_tokens: 10, cache_read_input_tokens: 800 },
    }),
  },
};

export const PROVIDERS = {
  "OpenAI's Chat Completions": (settings) => createOpenAI(settings).chat("gpt-5"),
  "OpenAI's Responses": (settings) => createOpenAI(settings).responses("gpt-5"),
  Anthropic: (settings) => createAnthropic(settings)("claude-sonnet-4-5"),
};

/** `script` is a list of replies, or a function of the request. If it throws, the answer is 400. */
export async function servedModel(provider, script) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const api = APIS[incoming.url];
    const body = await json(incoming);
    const request = { ...api.read(body), body, userAgent: incoming.headers["user-agent"] };
    const index = requests.push(request) - 1;
    response.setHeader("content-type", "application/json");
    try {
      if (request.format) checkStrict(request.format);
      request.tools.forEach(checkTool);
      response.end(JSON.stringify(api.write(typeof script === "function" ? script(request) : script[index])));
    } catch ({ message }) {
      response.statusCode = 400;
      response.end(JSON.stringify({ type: "error", error: { type: "invalid_request_error", message } }));
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const model = PROVIDERS[provider]({ baseURL: `http://127.0.0.1:${server.address().port}`, apiKey: "test" });
  return { model, requests };
}
