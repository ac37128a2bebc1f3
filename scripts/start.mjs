// `npm start`: the demo, from a fresh clone.
import { node, setUp } from "./setup.mjs";

process.exitCode = setUp() ? node("dist/cli/main.js", ["demo", ...process.argv.slice(2)], process.env.INIT_CWD) : 1;
