// Credits an account once, and can be killed just before or just after PostgreSQL commits.

import { colony, open, postgresAction, worker } from "pawl";
import pg from "pg";
import { z } from "zod";

const [connectionString, data, account, dies] = process.argv.slice(2);
const pool = new pg.Pool({ connectionString });
const dieAt = (moment) => dies === moment && process.kill(process.pid, "SIGKILL");

const credit = postgresAction({
  name: "credit",
  input: z.object({ account: z.string() }),
  reversibility: "irreversible",
  pool,
  async execute({ account }, { query }) {
    const { rows } = await query("insert into credits (account) values ($1) returning id", [account]);
    dieAt("before-commit");
    return rows[0];
  },
});
const { execute } = credit.effect;
credit.effect.execute = (input, context) => execute(input, context).finally(() => dieAt("after-commit"));

const teller = worker({
  name: "teller",
  input: credit.input,
  may: [credit],
  run: (input, { propose }) => propose(credit, input),
});
const runtime = await open(colony({ name: "bank", workers: [teller], policy: { actions: { credit: {} } } }), { data });
console.log(JSON.stringify(await (await runtime.start({ account }, { id: "once" })).result()));
await runtime.close();
await pool.end();
