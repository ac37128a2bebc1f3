// The OpenAI-compatible server at MODEL_URL, with a note of each request as it went over HTTP.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";

const { MODEL_URL: baseURL, MODEL_NAME: name = "default", MODEL_API_KEY: apiKey } = process.env;
if (!baseURL) throw new Error("Set MODEL_URL to an OpenAI-compatible server, such as http://127.0.0.1:8080/v1.");

interface Exchange {
  usage?: { prompt_tokens: number; completion_tokens: number };
  choices?: { finish_reason: string; message: { content: string } }[];
  error?: Error;
}

export function realModel() {
  const exchanges: Exchange[] = [];
  const watched: typeof fetch = async (url, request) => {
    const exchange: Exchange = {};
    exchanges.push(exchange);
    try {
      const response = await fetch(url, request);
      Object.assign(exchange, await response.clone().json());
      return response;
    } catch (error) {
      exchange.error = error;
      throw error;
    }
  };
  const provider = createOpenAICompatible({
    name: "server",
    baseURL,
    apiKey,
    supportsStructuredOutputs: true,
    fetch: watched,
  });
  return { model: provider(name), exchanges };
}
