// `npm run test:git`. It is apart from `npm test` because npm installs every development dependency to build the package.
import { pathToFileURL } from "node:url";
import { test } from "vitest";
import { freshCopy, installAndUse, run, TIMEOUT_MS } from "./installing.ts";

test("a git URL builds as it installs, and runs init, run and dev", { timeout: TIMEOUT_MS }, async () => {
  const copy = await freshCopy();
  await run(copy, "git", "init", "--quiet");
  await run(copy, "git", "add", "--all");
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  await run(copy, "git", ...author, "commit", "--quiet", "--no-verify", "--message", "A copy");
  await installAndUse(`git+${pathToFileURL(copy)}`);
});
