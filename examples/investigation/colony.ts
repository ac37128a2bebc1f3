// Many cheap attempts, each with one lead from the backlog and no memory of the others.
import { posix } from "node:path";
import { colony, plan, records, worker } from "pawl";
import { z } from "zod";
import { factsOf, PAGE, Search } from "./facts.ts";
import type { Folder } from "./folder.ts";
import { leadTo, linkFrom, parseLead } from "./leads.ts";

const MAX_LEADS = 600;
const REGISTER_PAGE = 100;

/** It reads the attempt register, so it can say what was tried without having been told. */
const clerk = worker({
  name: "clerk",
  input: z.null(),
  reads: [records.attempts],
  async run(_nothing, { read }) {
    const tally = { attempts: 0, filesRead: 0, failures: 0 };
    for (;;) {
      const page = await read(records.attempts, { limit: REGISTER_PAGE, skip: tally.attempts });
      tally.attempts += page.length;
      tally.filesRead += page.filter(({ worker, status }) => worker === "reader" && status === "done").length;
      tally.failures += page.filter(({ status }) => status === "failed" || status === "refused").length;
      if (page.length < REGISTER_PAGE) return tally;
    }
  },
});

export function investigators(folder: Folder) {
  const { place, listing, mentions } = factsOf(folder);

  const locator = worker({
    name: "locator",
    input: z.string(),
    reads: [place],
    async run(lead, { read }) {
      const { path, skip } = parseLead(lead);
      return { ...(await read(place, { path })), skip };
    },
  });

  const lister = worker({
    name: "lister",
    input: z.object({ path: z.string(), skip: z.int(), phrase: z.string() }),
    reads: [listing.only("input.path == task.input.path")],
    once: true,
    async run({ path, skip, phrase }, { read }) {
      const { names, more } = await read(listing, { path, skip });
      const leads = names.map((name) => ({
        name: leadTo(posix.join(path, name)),
        status: name.toLowerCase().includes(phrase.toLowerCase()) ? ("promising" as const) : ("open" as const),
      }));
      return { findings: [], leads: more ? [...leads, { name: `${leadTo(path)}#${skip + PAGE}` }] : leads };
    },
  });

  const reader = worker({
    name: "reader",
    input: Search,
    reads: [mentions.only("input.path == task.input.path")],
    // Many leads can end at one file, through anchors and symbolic links. It is read for the first of them alone.
    once: true,
    async run({ path, phrase }, { observe, claim, cite }) {
      const { id, value } = await observe(mentions, { path, phrase });
      const findings = value.first ? [{ path, count: value.count, ...value.first }] : [];
      cite(findings.length > 0 ? await claim(findings, [id]) : id);
      // A link beside the phrase is likely to lead to more of it.
      const leads = value.links.map((target) => ({ name: linkFrom(path, target), status: "promising" as const }));
      return { findings, leads };
    },
  });

  const search = plan({
    name: "search",
    input: z.object({ phrase: z.string().min(1).max(200) }),
    steps({ phrase }, p) {
      const found = p.explore([{ name: "." }], { max: MAX_LEADS, concurrency: 8, patience: 200 }, (lead) => {
        const { path, kind, skip } = p.run(locator, lead.name);
        return p.match(kind, {
          folder: () => p.run(lister, { path, skip, phrase }),
          file: () => p.run(reader, { path, phrase }),
          "off-limits": () => ({ findings: [], leads: [] }),
        });
      });
      return { found, register: p.run(clerk, null) };
    },
  });

  // Whatever a reader reports must rest on a read of the file.
  return colony({
    name: "investigation",
    plans: [search],
    policy: { results: { reader: { evidence: ["mentions"] } } },
  });
}
