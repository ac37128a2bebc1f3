// A first policy for a server: what it calls read-only passes, and everything else waits for a person.
import { writeFileSync } from "node:fs";
import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { stringify } from "yaml";
import { InputError, messageOf } from "../../schemas/errors.ts";
import { clip } from "../../schemas/events/parts.ts";
import { policyName } from "../../sdk/adapters/mcp/tools.ts";
import { printable } from "../output/terminal.ts";

const COMMENT_LENGTH = 110;

export function writeStarter(file: string, tools: Tool[]): string {
  const reads = tools.filter(({ annotations }) => annotations?.readOnlyHint === true);
  const actions = tools.filter((tool) => !reads.includes(tool));
  const lines = [
    "# These pass without a verdict, and are recorded. The server says that they change nothing: check that.",
    `reads:${reads.length > 0 ? "" : " []"}`,
    ...reads.map((tool) => `  - ${keyOf(tool)} ${comment(summaryOf(tool))}`),
    "",
    "# Each of these waits for a person. Write {} to allow one outright, or remove it to refuse it. Or give it rules:",
    "#   require: [{ name: in-drafts, check: input.folder == 'drafts', message: Only drafts may change. }]",
    "#   caps: [{ name: hourly, count: true, window: 1h, max: 20 }]",
    "#   lock: input.id",
    `actions:${actions.length > 0 ? "" : " {}"}`,
    ...actions.flatMap((tool) => [
      `  ${comment(summaryOf(tool))}`,
      `  ${comment(`input: ${Object.keys(tool.inputSchema.properties ?? {}).join(", ") || "nothing"}`)}`,
      `  ${keyOf(tool)}:`,
      "    approval: {}",
    ]),
    "",
    "# When a tool reports an error, a person must check whether it changed anything. List those that then never have.",
    "errorsAreRefusals: []",
    "",
    "# The resources (URIs or URI templates) and prompts that a client may fetch. Any other is refused.",
    "resources: []",
    "prompts: []",
  ];
  try {
    writeFileSync(file, `${lines.join("\n")}\n`, { flag: "wx" });
  } catch (error) {
    const exists = (error as NodeJS.ErrnoException).code === "EEXIST";
    throw new InputError(`${file}: ${exists ? "it exists already, and was left as it is." : messageOf(error)}`);
  }
  return `Wrote ${file}. Reads: ${reads.length}. Tools that wait for a person: ${actions.length}.`;
}

const keyOf = (tool: Tool) => stringify(policyName(tool)).trim();

function summaryOf(tool: Tool): string {
  const [sentence = ""] = (tool.description ?? tool.title ?? "").trim().split(/(?<=\.)\s/);
  return policyName(tool) === tool.name ? sentence : `${tool.name}: ${sentence}`;
}

/** The server wrote this text, so it must not be able to leave the comment. */
function comment(text: string): string {
  return `# ${printable(clip(text.replace(/\s+/g, " "), COMMENT_LENGTH))}`.trimEnd();
}
