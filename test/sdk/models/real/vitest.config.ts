// `npm run test:model`. These files are not named *.test.ts, so `npm test` leaves them out.
import { defineConfig } from "vitest/config";
import usual from "../../../../vitest.config.ts";

export default defineConfig({
  resolve: usual.resolve,
  test: { include: ["test/sdk/models/real/*.model.ts"], testTimeout: 600_000, reporters: ["verbose"] },
});
