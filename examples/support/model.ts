// The server at MODEL_URL, or else the script. Each call is printed, so that a repeated one would show.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { wrapLanguageModel } from "ai";
import { scripted } from "./script.ts";

const { MODEL_URL: baseURL, MODEL_NAME: name = "default", MODEL_API_KEY: apiKey } = process.env;

export const model = wrapLanguageModel({
  model: baseURL
    ? createOpenAICompatible({ name: "server", baseURL, apiKey, supportsStructuredOutputs: true })(name)
    : scripted,
  middleware: {
    specificationVersion: "v3",
    async wrapGenerate({ doGenerate, model: { modelId } }) {
      const generated = await doGenerate();
      const calls = generated.content.filter((part) => part.type === "tool-call");
      const asked = calls.map(({ toolName, input }) => `${toolName} ${input}`).join(", ");
      console.log(`  model (${modelId}): ${asked || "answers"}`);
      return generated;
    },
  },
});
