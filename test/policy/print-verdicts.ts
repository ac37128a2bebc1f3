// Run under several values of TZ. Each check gives another answer on some host if cel-js's own function is used.
import { canonical } from "../../schemas/values/json.ts";
import { assess, evaluate, load, refundGate } from "./shop.ts";

const keys = `{ hours: { zone: Europe/Berlin, from: "22:00", to: "06:00", outside: hold },
  caps: [{ name: daily, count: true, max: 5, window: day, zone: Asia/Tokyo }] }`;
const gate = refundGate(keys);
const hours = Array.from({ length: 72 }, (_, hour) => Date.UTC(2026, 2, 28, hour));
const answers = {
  policy: canonical(load(`actions: { refund: ${keys} }`)),
  verdicts: hours.map((at) => assess(gate, { at }, {}, (_counter, since) => ("at" in since ? since.at % 7 : 0))),
  checks: [
    evaluate("timestamp('2026-03-08T01:30:00Z').getHours('Europe/Berlin') == 2"),
    evaluate("now.getDayOfYear() == 165"),
    evaluate("timestamp('2026-06-15T12:00:00.000', 'UTC') == now"),
  ],
};
process.stdout.write(JSON.stringify({ hostOffset: new Date(0).getTimezoneOffset(), answers }));
