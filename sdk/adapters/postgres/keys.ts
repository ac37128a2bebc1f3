// The table of effects' keys. Its primary key is what makes two sends of one key take turns.
import { toJson } from "../../../infra/targets/exact-json.ts";
import { canonical, type Json, parse } from "../../../schemas/values/json.ts";
import { type PgQuery, type TransactionOptions, transaction } from "./transaction.ts";

export const TABLE_NAME = /^[a-z_][a-z\d_]{0,62}(\.[a-z_][a-z\d_]{0,62})?$/;

export class KeyTable {
  readonly #name: string;
  #exists = false;

  /** `name` must match TABLE_NAME. */
  constructor(name: string) {
    this.#name = name.replace(/\w+/g, '"$&"');
  }

  /** Looks first, so that a role that may not create tables can use one that was made for it. */
  async ensure(options: TransactionOptions): Promise<void> {
    if (this.#exists) return;
    await transaction(options, "commit", async (query) => {
      const { rows } = await query("select to_regclass($1) as found", [this.#name]);
      if (rows[0]?.found) return;
      // Two sessions that create one table at once collide, even with "if not exists".
      await query("select pg_advisory_xact_lock(hashtext($1))", [this.#name]);
      await query(`create table if not exists ${this.#name} (
        key text primary key, action text not null, receipt text, applied_at timestamptz not null default now())`);
    });
    this.#exists = true;
  }

  /** Waits for any other transaction that has the key. Resolves with its receipt, or with null once this one has it. */
  async claim(query: PgQuery, key: string, action: string): Promise<Json> {
    const insert = `insert into ${this.#name} (key, action) values ($1, $2) on conflict (key) do nothing`;
    if ((await query(insert, [key, action])).rowCount === 1) return null;
    const { rows } = await query<{ receipt: string | null }>(`select receipt from ${this.#name} where key = $1`, [key]);
    return parse(rows[0]?.receipt ?? "{}");
  }

  /** Resolves with the receipt as a later send will find it. It is never null, which to a lookup means "absent". */
  async complete(query: PgQuery, key: string, receipt: unknown): Promise<Json> {
    const text = canonical(toJson(receipt) ?? {});
    const { rowCount } = await query(`update ${this.#name} set receipt = $2 where key = $1`, [key, text]);
    if (rowCount !== 1) throw new Error(`the effect's row in ${this.#name} was removed within its transaction`);
    return parse(text);
  }
}
