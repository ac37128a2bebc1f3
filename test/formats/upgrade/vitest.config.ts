import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/formats/upgrade/upgrade.ts"],
    globalSetup: "test/support/kafka-setup.ts",
    testTimeout: 600_000,
    hookTimeout: 900_000,
  },
});
