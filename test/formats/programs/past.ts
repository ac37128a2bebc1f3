// Puts the process in the past of any machine that opens its log, since a journal's time never goes back.
const { now } = Date;
const behindMs = now() - Date.parse("2026-01-05T12:00:00Z");
Date.now = () => now() - behindMs;
