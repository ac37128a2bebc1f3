// The routes that read applied effects.
import { CONSOLE_CONTRACTS } from "../../../schemas/api/console.ts";
import { CONTRACTS } from "../../../schemas/api/contracts.ts";
import type { Operations } from "../../../schemas/api/operations.ts";
import { rowKey } from "../../../views/mission-index/tables.ts";
import type { Listing } from "../missions/paging.ts";
import { type Route, type RouteCall, route } from "../route.ts";
import { listApplied } from "./applied.ts";
import { effectsCsv } from "./csv.ts";

const CSV_PAGE_ROWS = 1_000;
const HISTORY_ROWS = 5;

export function effectRoutes(
  listingFor: (call: RouteCall) => Promise<Listing>,
  { describe }: Pick<Operations<unknown>, "describe">,
): Route[] {
  return [
    route("appliedEffects", CONTRACTS.appliedEffects, async (filter, call) => {
      const { items: effects, next } = await listApplied(await listingFor(call), filter, describe);
      return { effects, next };
    }),

    route("exportEffects", CONTRACTS.exportEffects, async (filter, call) => {
      const listing = await listingFor(call);
      async function* pages() {
        let cursor: string | undefined;
        do {
          const { items, next } = await listApplied(listing, { ...filter, limit: CSV_PAGE_ROWS, cursor }, describe);
          yield items;
          cursor = next ?? undefined;
        } while (cursor);
        return undefined;
      }
      const fields = listing.indexes
        .flatMap((index) => index.fields.entries())
        .flatMap(([action, names]) => (action === (filter.action ?? action) ? names : []));
      return effectsCsv([...new Set(fields)].sort(), pages());
    }),

    route("history", CONSOLE_CONTRACTS.history, async ({ id, proposal }, call) => {
      const listing = await listingFor(call);
      const index = listing.indexes.find(({ starts }) => starts.get(id));
      const open = index?.proposals.get(proposal);
      if (!index || open?.mission !== id) return { subjects: [] };
      const { scope } = index.rows.must(rowKey(index.starts.must(id).number));
      const subjects = open.subjects.map(async ({ field, value }) => {
        const { items, next } = await listApplied(listing, { scope, subject: value, limit: HISTORY_ROWS }, describe);
        return { field, value, effects: items, hasMore: next !== null };
      });
      return { subjects: await Promise.all(subjects) };
    }),
  ];
}
