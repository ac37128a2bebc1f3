// Every mission, newest first, a page at a time. The filter and the page are in the address.
import { useRef } from "preact/hooks";
import { useColony } from "../colony.ts";
import { capitalized, number, took } from "../format.ts";
import { useWatched } from "../live.ts";
import { Badge } from "../parts/badge.tsx";
import { Icon } from "../parts/icon.tsx";
import { Details, Heading } from "../parts/layout.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { Table, type TableColumn } from "../parts/table.tsx";
import { Time } from "../parts/time.tsx";
import { TextPreview } from "../parts/value.tsx";
import { amend, go, href, queryString } from "../route.ts";
import type { MissionPage, MissionSummary } from "../shapes.ts";
import { rowShortcuts, useShortcuts } from "../shortcuts.ts";
import { Search } from "./search.tsx";

const PAGE_ROWS = 50;
const STATUSES = ["running", "waiting", "done", "failed", "cancelled"] as const;

const COLUMNS: TableColumn<MissionSummary>[] = [
  {
    title: "Mission",
    kind: "name",
    cell: ({ id }) => (
      <a href={href(["missions", id])} title={id} data-row>
        {id}
      </a>
    ),
  },
  { title: "Status", cell: ({ status }) => <Badge state={status} /> },
  { title: "Plan", kind: "name optional muted", cell: ({ plan }) => plan },
  {
    title: "About",
    kind: "fill",
    cell: ({ reason, preview }) => reason || <TextPreview json={preview} />,
  },
  { title: "Started", kind: "figure muted", cell: ({ startedAt }) => <Time at={startedAt} /> },
  { title: "Took", kind: "figure optional muted", cell: took },
];

export function Missions({ query }: { query: URLSearchParams }) {
  const { missions: counts, proposals } = useColony().status;
  const filter = { status: query.get("status"), search: query.get("search") };
  const cursor = query.get("cursor");
  const page = useWatched<MissionPage>(`missions${queryString({ ...filter, cursor, limit: PAGE_ROWS })}`);
  const total = STATUSES.reduce((sum, status) => sum + counts[status], 0);
  const tabs = [null, ...STATUSES].map((status) => ({ status, address: href(["missions"], { ...filter, status }) }));

  // The gateway's cursors lead only to older missions, so the way back is remembered here.
  const cameFrom = useRef(new Map<string, string | null>()).current;
  const next = page.data?.next;
  if (next) cameFrom.set(next, cursor);
  const older = () => next && go(href(["missions"], { ...filter, cursor: next }));
  const newer = () => cursor && go(href(["missions"], { ...filter, cursor: cameFrom.get(cursor) }));
  const nextTab = tabs[tabs.findIndex(({ status }) => status === filter.status) + 1] ?? tabs[0];
  useShortcuts("Missions", [
    ...rowShortcuts("mission"),
    { keys: "f", does: "Next status", run: () => nextTab && go(nextTab.address) },
    { keys: "]", does: "Older", run: older },
    { keys: "[", does: "Newer", run: newer },
  ]);

  return (
    <>
      <Heading title="Missions" />
      <Details
        large
        of={{
          "Missions under way": number(counts.running + counts.waiting),
          "Open proposals": number(proposals.open),
          "Effects applied": number(proposals.applied),
          "Actions refused": number(proposals.refused),
          "Effects failed": number(proposals.failed),
        }}
      />
      <div class="toolbar">
        <nav class="tabs" aria-label="Status">
          {tabs.map(({ status, address }) => (
            <a key={status} href={address} aria-current={status === filter.status}>
              {capitalized(status ?? "all")} <small>{number(status ? counts[status] : total)}</small>
            </a>
          ))}
        </nav>
        <Search text={filter.search ?? ""} onSearch={(search) => amend(href(["missions"], { ...filter, search }))} />
      </div>
      <Loaded from={page}>
        {({ missions }) =>
          missions.length > 0 ? (
            <Table label="Missions" rows={missions} idOf={({ id }) => id} columns={COLUMNS} />
          ) : (
            <NoMissions atAll={total === 0} />
          )
        }
      </Loaded>
      {(cursor || next) && (
        <nav class="buttons" aria-label="More missions">
          <button type="button" class="button" disabled={!cursor} onClick={newer}>
            <Icon name="left" /> Newer
          </button>
          <button type="button" class="button" disabled={!next} onClick={older}>
            Older <Icon name="right" />
          </button>
        </nav>
      )}
    </>
  );
}

function NoMissions({ atAll }: { atAll: boolean }) {
  return atAll ? (
    <Empty icon="missions" title="No missions yet">
      <p>
        Start one with <code>POST /v1/missions</code>, and it appears here.
      </p>
    </Empty>
  ) : (
    <Empty icon="search" title="No mission matches">
      <a href={href(["missions"])}>Show all missions</a>
    </Empty>
  );
}
