// A program that starts two refunds, and is killed while the target holds its answers back.
import { open } from "pawl";
import { httpDesk } from "./http-desk.ts";

const [data, url] = process.argv.slice(2);
const runtime = await open(httpDesk(url), { data });
for (const account of ["asked", "blind"]) await runtime.start({ account, cents: 4_000 }, { id: account });
