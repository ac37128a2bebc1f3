import type { Command } from "commander";

export function addReliabilityCommands(_program: Command): void {}
