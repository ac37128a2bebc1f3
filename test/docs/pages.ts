// The pages that users read, each split into its fenced blocks and the prose around them.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export interface Block {
  /** As `docs/guides/plans.md:6`, the line of its opening fence. */
  place: string;
  line: number;
  /** What follows the opening fence, such as `ts fragment`. */
  kind: string;
  text: string;
}

const FENCED = /^( *)(`{3,})(.*)\n([\s\S]*?)^ *\2$/gm;

export function parsePage(path: string, source: string) {
  const text = source.replaceAll("\r\n", "\n");
  const blocks = [...text.matchAll(FENCED)].map(({ 1: indent, 3: kind, 4: body, index }): Block => {
    const line = text.slice(0, index).split("\n").length;
    return {
      place: `${path}:${line}`,
      line,
      kind: kind.trim(),
      text: body.replace(new RegExp(`^${indent}`, "gm"), ""),
    };
  });
  return { path, blocks, prose: text.replace(FENCED, "") };
}

export const readPage = (path: string) => parsePage(path, readFileSync(join(ROOT, path), "utf8"));

export const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"), { recursive: true }).map((name) => `docs/${name}`),
  ...readdirSync(join(ROOT, "examples")).map((name) => `examples/${name}/README.md`),
]
  .filter((path) => path.endsWith(".md") && existsSync(join(ROOT, path)))
  .map(readPage);

export const blocksOf = (...kinds: string[]) =>
  PAGES.flatMap(({ blocks }) => blocks).filter(({ kind }) => kinds.includes(kind));
