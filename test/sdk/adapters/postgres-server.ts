// A real PostgreSQL in a temporary folder, on loopback.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import pg from "pg";
import { vi } from "vitest";

const DEBIAN = "/usr/lib/postgresql";
const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : [];

/** Undefined where PostgreSQL is not installed. */
export const binaries = [...versions, ...(process.env.PATH ?? "").split(delimiter)].find((folder) =>
  existsSync(join(folder, "initdb")),
);

export async function startPostgres() {
  if (!binaries) throw new Error(`PostgreSQL is not installed: there is no initdb in ${DEBIAN} or on the PATH.`);
  const folder = mkdtempSync(join(tmpdir(), "pawl-postgres-"));
  // It refuses to run as root.
  const idOf = (flag: string) => Number(execFileSync("id", [flag, "nobody"]));
  const user = process.getuid?.() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder };
  const setUp = ["-D", folder, "-U", "pawl", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"];
  execFileSync(join(binaries, "initdb"), setUp, options);

  const port = await freePort();
  const settings = ["-D", folder, "-h", "127.0.0.1", "-p", String(port), "-k", ""];
  const server = spawn(join(binaries, "postgres"), settings, { ...options, stdio: "ignore" });
  const exited = once(server, "exit");
  const url = `postgres://pawl@127.0.0.1:${port}/postgres`;
  const pool = new pg.Pool({ connectionString: url, max: 12 }).on("error", () => {});
  async function stop() {
    await pool.end();
    server.kill("SIGQUIT");
    await exited;
    rmSync(folder, { recursive: true, force: true });
  }
  await vi.waitFor(() => pool.query("select 1"), 60_000).catch((error) => stop().then(() => Promise.reject(error)));
  return { url, pool, stop };
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
