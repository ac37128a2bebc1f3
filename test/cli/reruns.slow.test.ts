// Files that overlap with earlier ones: each row is paid once, and a row that might have been paid stops the file.
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openShop, SHOP } from "./shop.ts";

function shop() {
  const { cwd, pawl, paid } = openShop([]);
  function run(rows: string, ...flags: string[]) {
    writeFileSync(join(cwd, "file.csv"), rows.replaceAll(" ", "\n"));
    return pawl("run", SHOP, "--input", "file.csv", ...flags);
  }
  async function refused(rows: string, ...flags: string[]) {
    const { code, stderr } = await run(rows, ...flags);
    expect(code, stderr).toBe(2);
    return stderr;
  }
  function loseCaches() {
    const caches = join(cwd, ".pawl", "cache");
    for (const name of readdirSync(caches)) rmSync(join(caches, name), { recursive: true });
  }
  return { run, refused, paid, loseCaches };
}

test("a corrected row stops the file until it is called an edit, and stays one", async () => {
  const { run, refused, paid, loseCaches } = shop();
  await run("cents,memo 10,rent 20,fod 40,gas");
  loseCaches();
  expect(await refused("cents,memo 10,rent 20,food 40,gas 80,tea")).toContain("lines 3,5: not seen before");
  expect(await refused("cents,memo 10,rent 20,food 40,gas 80,tea", "--edits")).toContain("cannot all be edits");
  expect(paid()).toEqual([10, 20, 40]);
  await run("cents,memo 10,rent 20,food 40,gas 80,tea", "--edits", "3", "--new");
  expect((await run("cents,memo 10,rent 20,food 40,gas 80,tea 5,more")).stderr).toContain(
    "edits of rows that have run: 1",
  );
  expect(paid()).toEqual([5, 10, 20, 40, 80]);
});

test("appended rows and a wholly new file run, on later days too", async () => {
  const { run, refused, paid } = shop();
  for (const rows of ["cents 1 1 5", "cents 30 40", "cents 30 40 9", "cents 5 1 1 1", "cents 30"]) await run(rows);
  expect(paid()).toEqual([1, 1, 1, 5, 9, 30, 40]);
  // The rows were removed in one run, and a changed one comes back in the next.
  await refused("cents 30 41");
});

test("rows that differ only in an ignored column stop the file, and are new once, however often that is said", async () => {
  const { run, refused, paid } = shop();
  await run("Ticket,cents T1,10 T2,20");
  expect(await refused("Ticket,cents T3,10 T4,20")).toContain("lines 2-3: an earlier row had the same input");
  for (let times = 0; times < 2; times++) expect((await run("Ticket,cents T3,10 T4,20", "--new")).code).toBe(0);
  expect((await run("Ticket,cents,State T1,10,paid T2,20,paid")).code).toBe(0);
  expect(paid()).toEqual([10, 10, 20, 20]);
});

test("naming the id column tells such rows apart, and forgetting it again repeats nothing", async () => {
  const { run, paid } = shop();
  await run("Ticket,cents T1,10 T2,20");
  expect((await run("Ticket,cents T3,10 T4,20", "--id-column", "Ticket")).stdout).toMatch(/^T3 {2}done/);
  expect((await run("Ticket,cents T1,10 T2,20", "--id-column", "Ticket")).stderr).toContain("already has 2 of 2");
  expect((await run("Ticket,cents T3,10 T4,20")).stderr).toContain("already has 2 of 2");
  expect(paid()).toEqual([10, 10, 20, 20]);
});

test("rows that ran with no id are recognised once they have one, and then only by it", async () => {
  const { run, refused, paid } = shop();
  await run("id,cents ,10 b,20 ,40");
  expect(await refused("id,cents a,10 b,20 c,41")).toContain("line 4: not seen before");
  expect((await run("id,cents a,10 b,20 c,40 d,80")).stderr).toContain("already has 3 of 4");
  expect(await refused("id,cents a,11")).toContain("id_taken");
  await run("id,cents e,10");
  expect((await run("cents 10 20 40 80")).stderr).toContain("already has 4 of 4");
  expect(paid()).toEqual([10, 10, 20, 40, 80]);
});

test("a row that equals one of another file can be called new by its line", async () => {
  const { run, refused, paid } = shop();
  await run("cents 10 20");
  await refused("cents 10 45");
  for (let times = 0; times < 2; times++) await run("cents 10 45", "--new", "2-3");
  expect(paid()).toEqual([10, 10, 20, 45]);
});

test("the same bytes under another encoding are not taken for a new file", async () => {
  const { cwd, pawl, paid } = openShop([]);
  writeFileSync(join(cwd, "file.csv"), Buffer.from("cents,memo\n10,Ji\xf8\xed\n20,Dvo\xf8\xe1k\n", "latin1"));
  const run = (encoding) => pawl("run", SHOP, "--input", "file.csv", "--encoding", encoding);
  await run("windows-1252");
  expect(await run("windows-1250")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/lines 2-3: not seen before.*, done/),
  });
  expect(paid()).toEqual([10, 20]);
});
