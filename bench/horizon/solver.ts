// The child process: hosts the services, runs or resumes the mission, and tells the driver what it uses.
import { open } from "pawl";
import { towers } from "./colony.ts";
import type { Reading } from "./readings.ts";
import { Settings } from "./settings.ts";
import { simulatedModel } from "./simulated-model.ts";
import { opening } from "./towers.ts";

const READINGS_PER_RUN = 1_000;

const [data = "", given = ""] = process.argv.slice(2);
const settings = Settings.parse(JSON.parse(given));
const stride = Math.ceil(settings.steps / READINGS_PER_RUN);
const model = simulatedModel(settings);
let last: ReturnType<typeof meters> | undefined;

function meters(step: number) {
  const { user, system } = process.cpuUsage();
  return { step, cpuMs: (user + system) / 1_000, wallMs: performance.now() };
}

function report(step: number): void {
  if (last && (step === last.step || step % stride !== 0)) return;
  const now = meters(step);
  const { rss: rssBytes, heapUsed: heapBytes } = process.memoryUsage();
  const reading: Reading = last
    ? {
        type: "stretch",
        step,
        steps: step - last.step,
        cpuMs: now.cpuMs - last.cpuMs,
        wallMs: now.wallMs - last.wallMs,
        rssBytes,
        heapBytes,
      }
    : { type: "start", step, wallMs: now.wallMs };
  process.send?.(reading);
  last = now;
}

// A solver that outlived its driver would keep the folder locked.
process.on("disconnect", () => process.exit(1));

const { colony } = towers(settings, (position) => {
  report(position.step);
  return model(position);
});
const runtime = await open(colony, { data });
const mission = await runtime.start({ settings, opening: opening(settings.disks) }, { id: "towers" });
const { status, reason } = await mission.result();
await runtime.close();
if (status !== "done") console.error(`The mission ${status}: ${reason}`);
process.exit(status === "done" ? 0 : 1);
