// A lead is named like a relative URL: `notes/a%20b.md#part` for a link, or `notes#25` for a folder from its 26th entry.
import { posix } from "node:path";
import { unescape as decode } from "node:querystring";

export const leadTo = (path: string) => posix.normalize(path).replace(/[%#]/g, encodeURIComponent);

export const linkFrom = (file: string, target: string) => posix.join(leadTo(posix.dirname(file)), target);

export function parseLead(lead: string): { path: string; skip: number } {
  const [path = "", anchor = ""] = lead.split("#");
  return { path: decode(path), skip: /^\d{1,9}$/.test(anchor) ? Number(anchor) : 0 };
}
