// What workers can ask of the folder. Each answer is small, since it is logged as evidence.
import { fact } from "pawl";
import { z } from "zod";
import { type Folder, OffLimits } from "./folder.ts";

export const PAGE = 25;
const MAX_LINKS = 10;
const QUOTE_LENGTH = 120;
/** The target of a Markdown link that has no scheme, and is more than an anchor. */
const LINK = /\]\(([^\s():#?]{1,200}(?:#[\w-]{1,80})?)\)/g;

const Path = z.object({ path: z.string() });
export const Search = Path.extend({ phrase: z.string() });

export function factsOf(folder: Folder) {
  const place = fact({
    name: "place",
    input: Path,
    output: Path.extend({ kind: z.enum(["file", "folder", "off-limits"]), why: z.string() }),
    async fetch({ path }) {
      try {
        const found = await folder.locate(path);
        return { path: found.path, kind: found.isFolder ? ("folder" as const) : ("file" as const), why: "" };
      } catch (error) {
        if (error instanceof OffLimits) return { path, kind: "off-limits" as const, why: error.message };
        throw error;
      }
    },
  });

  const listing = fact({
    name: "listing",
    input: Path.extend({ skip: z.int().nonnegative() }),
    output: z.object({ names: z.array(z.string()), more: z.boolean() }),
    async fetch({ path, skip }) {
      const names = await folder.names(path);
      return { names: names.slice(skip, skip + PAGE), more: names.length > skip + PAGE };
    },
  });

  const mentions = fact({
    name: "mentions",
    input: Search,
    output: z.object({
      count: z.int(),
      first: z.object({ line: z.int(), quote: z.string() }).nullable(),
      links: z.array(z.string()),
    }),
    async fetch({ path, phrase }) {
      const found = (await folder.lines(path)).flatMap((text, index) => {
        const at = text.toLowerCase().indexOf(phrase.toLowerCase());
        if (at < 0) return [];
        const start = Math.max(0, at - QUOTE_LENGTH / 3);
        return { text, line: index + 1, quote: text.slice(start, start + QUOTE_LENGTH).toWellFormed() };
      });
      const links = found.flatMap(({ text }) => [...text.matchAll(LINK)].flatMap(([, target]) => target ?? []));
      return { count: found.length, first: found[0] ?? null, links: [...new Set(links)].slice(0, MAX_LINKS) };
    },
  });

  return { place, listing, mentions };
}
