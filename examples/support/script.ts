// Not a language model: both sides of one conversation, so that the example needs no API key.
import { scriptedModel } from "pawl/testing";

const say = (reply: string, finished = false) => ({ object: { reply, finished } });
const call = (name: string, input: object) => ({ toolCalls: [{ name, input }] });

export const SCRIPT = [
  { customer: "My kettle arrived broken.", model: [say("I am sorry. What is the order's number?")] },
  {
    customer: "It is order A-17.",
    model: [call("order", { orderId: "A-17" }), say("You paid 120.00 for it. Shall I refund that?")],
  },
  {
    customer: "Yes, and add 30.00 for my trouble.",
    model: [
      call("refund", { orderId: "A-17", amountCents: 15_000 }),
      call("refund", { orderId: "A-17", amountCents: 12_000 }),
      say("I cannot add to it, but I have refunded 120.00."),
    ],
  },
  { customer: "Thank you, that is all.", model: [say("Goodbye.", true)] },
];

/** It finds its place from the prompt alone, as a model would, so it would answer a repeated question again. */
export const scripted = scriptedModel(({ prompt }) => {
  const turn = prompt.filter(({ role }) => role === "user").length - 1;
  const toolRounds = prompt.filter(({ role }) => role === "tool").length;
  return SCRIPT[turn]?.model[toolRounds] ?? new Error("The script has no reply to that.");
});
