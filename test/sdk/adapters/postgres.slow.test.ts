import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { postgresAction, Refused } from "pawl";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { tempFolder } from "../../support/cli.ts";
import { binaries, startPostgres } from "./postgres-server.ts";
import { contextWith, running } from "./running.ts";

const skipped = !binaries && !process.env.CI;
if (skipped) console.warn("PostgreSQL is not installed, so the tests of postgresAction are skipped.");

describe.skipIf(skipped)("on a real PostgreSQL", () => {
  let server: Awaited<ReturnType<typeof startPostgres>>;
  beforeAll(async () => {
    server = await startPostgres();
    await server.pool.query("create table credits (id serial, account text not null check (account <> 'closed'))");
  });
  afterAll(() => server?.stop());

  const credits = async (account: string) =>
    (await server.pool.query("select id from credits where account = $1", [account])).rows;

  /** `then` runs in the transaction, after the row is inserted. */
  const credit = (then = async (_query) => {}, more = {}) =>
    postgresAction({
      name: "credit",
      input: z.object({ account: z.string() }),
      reversibility: "irreversible",
      pool: server.pool,
      async execute({ account }, { query }) {
        const { rows } = await query("insert into credits (account) values ($1) returning id", [account]);
        await then(query);
        return rows[0];
      },
      ...more,
    });

  test.each(["after-commit", "before-commit"])(
    "a process killed %s credits once when it is restarted",
    async (moment) => {
      const program = fileURLToPath(new URL("programs/bank.mjs", import.meta.url));
      const parameters = [program, server.url, tempFolder(), moment];
      const run = (dies: string) =>
        spawnSync(process.execPath, [...parameters, dies], { encoding: "utf8", timeout: 100_000 });
      expect(run(moment).signal).toBe("SIGKILL");
      expect(await credits(moment)).toHaveLength(moment === "after-commit" ? 1 : 0);
      const { status, effects } = JSON.parse(run("never").stdout);
      expect(status).toBe("done");
      expect(await credits(moment)).toEqual([effects[0].receipt]);
    },
    200_000,
  );

  test("sends of one key at the same time do the work once and get one receipt, even as the table is created", async () => {
    const slowly = (query) => query("select pg_sleep(0.05)");
    const send = () =>
      credit(slowly, { table: "public.fresh" }).effect.execute({ account: "race" }, contextWith("race"));
    const receipts = await Promise.all(Array.from({ length: 10 }, send));
    const rows = await credits("race");
    expect(rows).toHaveLength(1);
    expect(receipts).toEqual(Array(10).fill(rows[0]));
  });

  test("a lookup waits for a transaction that holds the key, and itself leaves no key behind", async () => {
    let commit: () => void;
    const { effect } = credit(() => new Promise((resolve) => (commit = resolve)));
    expect(await effect.lookup({}, contextWith("slow"))).toBeNull();
    const sending = effect.execute({ account: "slow" }, contextWith("slow"));
    await vi.waitUntil(() => commit, 30_000);
    const looking = effect.lookup({}, contextWith("slow"));
    await vi.waitUntil(
      async () => (await server.pool.query("select from pg_locks where not granted")).rowCount,
      30_000,
    );
    commit();
    expect([await looking]).toEqual(await credits("slow"));
    expect(await sending).toEqual(await looking);
  });

  test("an effect that returns nothing is still found", async () => {
    const { effect } = credit(undefined, { execute: async () => {} });
    await effect.execute({ account: "" }, contextWith("quiet"));
    expect(await effect.lookup({}, contextWith("quiet"))).toEqual({});
  });

  test("a connection that is cut in mid-transaction is recovered from, and the account's name stays text", async () => {
    let tries = 0;
    const cut = async (query) => ++tries === 1 && query("select pg_terminate_backend(pg_backend_pid())");
    const account = "'); drop table credits; --";
    const { effects } = await (await running(credit(cut))).perform({ account });
    expect(tries).toBe(2);
    expect(await credits(account)).toEqual([effects[0].receipt]);
  });

  test.each([
    ["a broken constraint", (query) => query("insert into credits (account) values ('closed')"), "violates check"],
    ["a refusal", () => Promise.reject(new Refused("frozen")), "frozen"],
    ["an error that was swallowed", (query) => query("select 1/0").catch(() => {}), "transaction is aborted"],
    ["a commit of its own", (query) => query("/* now */ COMMIT"), "cannot end its transaction"],
    ["two statements in one", (query) => query("select 1; commit"), "multiple commands"],
  ])("%s rolls everything back, and is a sure failure", async (account, then, reason) => {
    const { effects } = await (await running(credit(then))).perform({ account });
    expect(effects).toMatchObject([{ status: "failed", reason: expect.stringContaining(reason) }]);
    expect(await credits(account)).toEqual([]);
    expect((await server.pool.query("select from pawl_effects where key = $1", [effects[0].key])).rowCount).toBe(0);
    expect(server.pool.idleCount).toBe(server.pool.totalCount);
  });

  test("a send that has outlived its time-out does not commit", async () => {
    const timeout = new AbortController();
    const { effect } = credit(async () => timeout.abort(new Error("late")));
    const sending = effect.execute({ account: "late" }, { ...contextWith("late"), signal: timeout.signal });
    await expect(sending).rejects.toThrow("late");
    expect(await credits("late")).toEqual([]);
  });

  test("a compensation is made once under its own key", async () => {
    const compensate = (_input, { query, receipt }) =>
      query("insert into credits (account) values ($1)", [`undid ${receipt.id}`]).then(() => {});
    const { undo } = credit(undefined, { reversibility: "compensable", compensate });
    for (const _ of [1, 2]) await undo.execute({ account: "" }, { ...contextWith("undo"), receipt: { id: 7 } });
    expect(await credits("undid 7")).toHaveLength(1);
  });

  test("a connection that is dropped while idle costs nothing", async () => {
    const pool = new pg.Pool({ connectionString: server.url, application_name: "idle" });
    onTestFinished(() => pool.end());
    const { effect } = credit(undefined, { pool });
    await effect.execute({ account: "idle" }, contextWith("idle-1"));
    await server.pool.query("select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'idle'");
    await vi.waitUntil(() => pool.totalCount === 0, 30_000);
    await effect.execute({ account: "idle" }, contextWith("idle-2"));
    expect(await credits("idle")).toHaveLength(2);
  });

  test.each(["Asia/Tokyo", "America/New_York"])("dates and long numbers are exact in %s", async (zone) => {
    vi.stubEnv("TZ", zone);
    onTestFinished(() => void vi.unstubAllEnvs());
    const sql = `select date '2026-03-01' as day, array[date '2026-03-01'] as days, $1::date as given,
      timestamp '2026-03-01 00:30' as wall, timestamptz '2026-03-01 00:30Z' as instant,
      '{"id":12345678901234567891}'::jsonb as document`;
    const execute = async (_input, { query }) => (await query(sql, [new Date("2026-03-01")])).rows[0];
    expect(await credit(undefined, { execute }).effect.execute({ account: "" }, contextWith(zone))).toEqual({
      day: "2026-03-01",
      days: ["2026-03-01"],
      given: "2026-03-01",
      wall: "2026-03-01 00:30:00",
      instant: "2026-03-01T00:30:00.000Z",
      document: { id: "12345678901234567891" },
    });
  });

  test("a committed row is a receipt, even if it reads like a failure", async () => {
    const row = { status: "failed", error: "timed out" };
    const { effects } = await (await running(credit(undefined, { execute: async () => row }))).perform({ account: "" });
    expect(effects).toMatchObject([{ status: "applied", receipt: row }]);
  });

  test("what is no pool, or no table's name, is refused when it is defined", () => {
    expect(() => credit(undefined, { pool: { connect() {} } })).toThrow("pool: must be a Pool of pg");
    expect(() => credit(undefined, { table: "keys; drop" })).toThrow("table: must be name or schema.name");
  });
});
