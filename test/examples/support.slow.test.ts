import { expect, it } from "vitest";
import { SCRIPT } from "../../examples/support/script.ts";
import { startScript } from "./programs.ts";

it("the conversation survives an approval and a SIGKILL, pays once, and asks the model nothing twice", async () => {
  const { stdout, stderr, code } = await startScript("examples/support/main.ts", [], { env: { MODEL_URL: "" } }).ended;
  const [before, after] = stdout.split("killed with SIGKILL");
  const linesOf = (text, speaker) => text.split("\n").filter((line) => line.trim().startsWith(speaker));

  expect(code, stderr).toBe(0);
  expect(linesOf(stdout, "model")).toHaveLength(SCRIPT.flatMap(({ model }) => model).length);
  expect(linesOf(before, "model").at(-1)).toContain("12000");
  expect(linesOf(before, "payments")).toEqual([]);
  expect(linesOf(after, "payments")).toEqual(["  payments: refunded 12000 cents for A-17"]);
  expect(linesOf(stdout, "agent")).toHaveLength(SCRIPT.length);
  expect(after).toMatch(/The conversation is done.*cap_exceeded/s);
}, 180_000);
