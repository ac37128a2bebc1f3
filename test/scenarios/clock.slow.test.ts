// One run on a clock that is a year ahead.
import { open } from "pawl";
import { expect, test, vi } from "vitest";
import { systemClock } from "../../infra/time/clock.ts";
import { pawl, tempFolder } from "../support/cli.ts";
import { outcomeOf, payDesk } from "./desk.ts";

const HOUR_MS = 3_600_000;

test("the log stops and says why until the clock is reset, and then hours and windows follow the true time", async () => {
  const ahead = Date.now() + (365 * 24 + 12) * HOUR_MS;
  const timeOfDay = (at) => new Date(at).toISOString().slice(11, 16);
  const hours = { zone: "UTC", from: timeOfDay(ahead - HOUR_MS), to: timeOfDay(ahead + HOUR_MS) };
  const caps = [{ name: "daily", sum: "input.cents", window: "24h", max: 100 }];
  const { bank, colony } = payDesk({ hours, caps });
  const data = tempFolder();
  async function payAt(now, cents) {
    const offset = now - Date.now();
    vi.spyOn(systemClock, "now").mockImplementation(() => Date.now() + offset);
    const runtime = await open(colony, { data });
    const outcome = await outcomeOf(runtime, cents);
    await runtime.close();
    return outcome.code ?? outcome.status;
  }

  expect(await payAt(ahead, 100)).toBe("applied");
  await expect(payAt(Date.now(), 1)).rejects.toThrow("pawl clock reset");
  expect((await pawl(["status", "--data", data])).stdout).toContain("pawl clock reset");

  expect((await pawl(["clock", "reset", "--data", data])).code).toBe(0);
  expect(await payAt(Date.now(), 1)).toBe("outside_hours");
  expect(await payAt(Date.now() + 12 * HOUR_MS, 1)).toBe("cap_exceeded");
  expect(await payAt(Date.now() + 36 * HOUR_MS, 1)).toBe("applied");
  expect(bank.amounts()).toEqual([100, 1]);
  expect((await pawl(["audit", "--data", data, "--json"])).lines[0]).toMatchObject({ ok: true });
});
