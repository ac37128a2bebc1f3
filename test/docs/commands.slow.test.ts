import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { expect, test } from "vitest";
import { pawl } from "../support/cli.ts";
import { PAGES, parsePage, ROOT } from "./pages.ts";

const program = new Command("pawl").version("");
for (const file of readdirSync(join(ROOT, "cli/commands"))) {
  const group: Record<string, (program: Command) => void> = await import(join(ROOT, "cli/commands", file));
  for (const [name, add] of Object.entries(group)) if (/^add\w+Commands$/.test(name)) add(program);
}

/** What follows `pawl` in the page's shell blocks and inline code, up to the end of the command. */
function commandsIn({ blocks, prose }: (typeof PAGES)[number]): string[] {
  const scripts = blocks.filter(({ kind }) => ["sh", "bash"].includes(kind)).map(({ text }) => text);
  const prompts = blocks.flatMap(({ text }) => text.match(/^\$ .*/gm) ?? []);
  const inline = [...prose.matchAll(/`([^`]+)`/g)].map(([, code]) => code.replaceAll("\n", " "));
  return [...scripts, ...prompts, ...inline].flatMap((code) => {
    const plain = code.replace(/\\\n|(^|\s)#.*|'[^'\n]*'/gm, " ").replaceAll("\\|", " ");
    return [...plain.matchAll(/(?:^|[\s(])pawl +([^\n|&;)]+)/g)].map(([, rest]) => rest.split(" -- ")[0].trim());
  });
}

function unknownWords(line: string): string[] {
  const words = line.split(/[\s[\]]+/);
  let command = program;
  // A word in capitals stands for any command.
  for (const word of words) {
    if (command.commands.length === 0 || !/^[a-z]/.test(word)) break;
    const named = command.commands.find((each) => each.name() === word);
    if (!named) return [word];
    command = named;
  }
  const flags = ["--help", ...command.options.map(({ long }) => long)];
  return words.flatMap((word) => /^--[\w-]+/.exec(word) ?? []).filter((flag) => !flags.includes(flag));
}

const faultsOf = (page: (typeof PAGES)[number]) =>
  commandsIn(page).flatMap((line) => unknownWords(line).map((word) => `${page.path}: ${word}, in: pawl ${line}`));

test("every command that the docs name exists, and takes the flags that they give it", () => {
  expect(PAGES.flatMap(faultsOf)).toEqual([]);
});

test("the commands that are checked against are those of the built CLI", async () => {
  const { stdout } = await pawl(["--help"]);
  expect(program.commands.map((command) => command.name()).filter((name) => !stdout.includes(`\n  ${name} `))).toEqual(
    [],
  );
});

test("the check finds a wrong command, subcommand and flag", () => {
  const text =
    "`pawl rnu`, `pawl keys burn`\n```sh\npawl run colony.ts --input a.csv \\\n  --fast | sort --unique\n```";
  expect(commandsIn(parsePage("made-up.md", text)).flatMap(unknownWords)).toEqual(["--fast", "rnu", "burn"]);
});
