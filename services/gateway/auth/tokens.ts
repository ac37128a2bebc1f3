// The gateway's own tokens. Only a hash is kept, and it is read at each request, so a revocation holds at once.
import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { privateFolder } from "../../../infra/files/private-files.ts";
import type { Caller } from "../../../schemas/api/roles.ts";
import { InputError, messageOf } from "../../../schemas/errors.ts";
import { samePerson } from "../../../schemas/values/names.ts";
import { validate } from "../../../schemas/values/validation.ts";
import { CallerShape } from "./authenticator.ts";

export const TOKEN_PREFIX = "pawl_";
const TOKEN = /^pawl_([0-9a-f]{12})_[\w-]{43}$/;
const FILE = /^([0-9a-f]{12})\.json$/;

const Kept = CallerShape.extend({ sha256: z.string().regex(/^[0-9a-f]{64}$/), expiresAt: z.iso.datetime().nullable() });
type Kept = z.infer<typeof Kept>;

export type TokenEntry = Omit<Kept, "sha256"> & { id: string };

/** A token holds 256 random bits, so a slow hash would add nothing. */
const hashOf = (token: string) => createHash("sha256").update(token).digest();

export class Tokens {
  readonly folder: string;
  readonly #lent = new Map<string, Kept>();

  /** The folder has one file for each token. */
  constructor(folder: string) {
    this.folder = folder;
  }

  create(caller: Caller, expiresAt: Date | null = null): { id: string; token: string } {
    const { id, token, kept } = mint(caller, expiresAt);
    try {
      privateFolder(this.folder, [`${"[0-9a-f]".repeat(12)}.json`]);
      writeFileSync(this.#path(id), `${JSON.stringify(kept)}\n`, { mode: 0o600, flag: "wx", flush: true });
    } catch (error) {
      throw new InputError(`${this.folder}: the token cannot be saved: ${messageOf(error)}`);
    }
    return { id, token };
  }

  /** A token that ends with this process. */
  lend(caller: Caller): string {
    const { id, token, kept } = mint(caller, null);
    this.#lent.set(id, kept);
    return token;
  }

  list(): TokenEntry[] {
    const ids = existsSync(this.folder) ? readdirSync(this.folder).flatMap((file) => FILE.exec(file)?.[1] ?? []) : [];
    return ids.flatMap((id) => {
      const kept = this.#read(id);
      return kept ? { id, name: kept.name, roles: kept.roles, expiresAt: kept.expiresAt } : [];
    });
  }

  /** One token by its id, or all of one person, however their name was typed. */
  revoke(idOrName: string): TokenEntry[] {
    const revoked = this.list().filter(({ id, name }) => id === idOrName || samePerson(name, idOrName));
    if (revoked.length === 0)
      throw new InputError(`No token in ${this.folder} goes by ${JSON.stringify(idOrName)}.`, { code: "not_found" });
    for (const { id } of revoked) rmSync(this.#path(id));
    return revoked;
  }

  holderOf(token: string, now: number): Caller | undefined {
    const [, id] = TOKEN.exec(token) ?? [];
    const kept = id && (this.#lent.get(id) ?? this.#read(id));
    if (!kept || !timingSafeEqual(hashOf(token), Buffer.from(kept.sha256, "hex"))) return undefined;
    return kept.expiresAt !== null && Date.parse(kept.expiresAt) <= now
      ? undefined
      : { name: kept.name, roles: kept.roles };
  }

  #read(id: string): Kept | undefined {
    try {
      return Kept.parse(JSON.parse(readFileSync(this.#path(id), "utf8").replace(/^\uFEFF/, "")));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
      const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
      throw new InputError(`${this.#path(id)}: it cannot be read as a token's file: ${cause}`);
    }
  }

  #path(id: string): string {
    return join(this.folder, `${id}.json`);
  }
}

function mint(caller: Caller, expiresAt: Date | null): { id: string; token: string; kept: Kept } {
  const checked = validate(CallerShape, caller);
  if (!checked.ok) throw new InputError(`A token's ${checked.problem}.`);
  const id = randomBytes(6).toString("hex");
  const token = `${TOKEN_PREFIX}${id}_${randomBytes(32).toString("base64url")}`;
  const sha256 = hashOf(token).toString("hex");
  return { id, token, kept: { ...checked.value, sha256, expiresAt: expiresAt?.toISOString() ?? null } };
}
