import { generateText, Output, stepCountIs, streamText, tool } from "ai";
import { scriptedModel } from "pawl/testing";
import { expect, test } from "vitest";
import { z } from "zod";

const Amount = z.object({ cents: z.int() });

test("a scripted model drives the AI SDK's tool loop, with its usage, and keeps what it was asked", async () => {
  const model = scriptedModel([
    { toolCalls: [{ name: "pay", input: { cents: 5 } }], usage: { inputTokens: 100, outputTokens: 10 } },
    { text: "Paid.", usage: { inputTokens: 200, outputTokens: 2 } },
  ]);
  const tools = { pay: tool({ inputSchema: Amount, execute: ({ cents }) => `receipt for ${cents}` }) };
  const { text, totalUsage } = await generateText({ model, tools, prompt: "Pay.", stopWhen: stepCountIs(5) });
  expect([text, totalUsage.inputTokens, totalUsage.outputTokens]).toEqual(["Paid.", 300, 12]);
  expect(JSON.stringify(model.calls[1].prompt)).toContain("receipt for 5");
});

test("it gives objects, streams and errors, and says when its script is wrong or used up", async () => {
  const model = scriptedModel([{ object: { cents: 5 } }, "Streamed.", new Error("overloaded"), { cents: 5 }]);
  const asked = { model, prompt: "How much?" };
  expect((await generateText({ ...asked, output: Output.object({ schema: Amount }) })).output).toEqual({ cents: 5 });
  expect(await streamText(asked).text).toBe("Streamed.");
  await expect(generateText(asked)).rejects.toThrow("overloaded");
  await expect(generateText(asked)).rejects.toThrow("Reply 4 of the script has no text, object or toolCalls");
  await expect(generateText(asked)).rejects.toThrow("no reply for call 5");
});
