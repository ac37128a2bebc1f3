import { defineConfig } from "vitest/config";

export default defineConfig({ test: { include: ["test/package/{git-url,next}.ts"], hookTimeout: 120_000 } });
