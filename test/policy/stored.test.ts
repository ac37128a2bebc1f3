import { colony, worker } from "pawl";
import { openTest } from "pawl/testing";
import { expect, test } from "vitest";
import { z } from "zod";

test.each(["size(output.ids) <= 10", "!(7 in output.ids)"])(
  "a list that is stored apart is read by the rule %s",
  async (check) => {
    const lister = worker({
      name: "lister",
      input: z.int(),
      output: z.object({ ids: z.array(z.int()) }),
      attempts: 1,
      run: (length) => ({ ids: Array.from({ length }, (_, id) => id) }),
    });
    const policy = { results: { lister: { require: [{ name: "few", check }] } } };
    const runtime = await openTest(colony({ name: "shop", workers: [lister], policy }));
    const { status, reason } = await (await runtime.start(5_000)).result();
    await runtime.close();
    expect({ status, reason }).toEqual({ status: "failed", reason: expect.stringContaining("rule_failed: few") });
  },
);
