// Reliability before and after deployment.
import { type Command, InvalidArgumentError } from "commander";
import { command, wholeNumber } from "../options.ts";

export function addReliabilityCommands(program: Command): void {
  command(program, "simulate [colony]", "estimate the success, cost and debt of a plan, or of a chain of steps")
    .option("--steps <n>", "the length of the chain", wholeNumber)
    .option("--reliability <rate>", "the chance that one step is right, such as 0.99 or 99%", share)
    .option("--vote <k>", "sample each step until one answer leads by k", wholeNumber)
    .option("--attempts <n>", "how often a gated step is tried (default: 3)", wholeNumber)
    .option("--set <name=value>", "replace a parameter of the model; may be repeated", collect)
    .option("--runs <n>", "the most runs to make (default: 100000)", wholeNumber)
    .option("--seed <n>", "the same seed gives the same figures (default: 1)", wholeNumber)
    .option("--html <file>", "also write a page with plots")
    .action(async (colony, flags) => (await import("../reliability/simulate.ts")).runSimulate(colony, flags));
}

function share(text: string): number {
  const [, digits, sign] = /^(\d+\.?\d*|\.\d+)\s*(%?)$/.exec(text.trim()) ?? [];
  const value = Number(`${digits}e${sign ? -2 : 0}`);
  if (!(value <= 1)) throw new InvalidArgumentError("Give a rate from 0 to 1, such as 0.99, or a percentage, as 99%.");
  return value;
}

function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}
