// The package is built into a few files, since Node takes a millisecond to load each. Dependencies stay outside.
import { isAbsolute } from "node:path";
import { defineConfig } from "rolldown";

/** All that `import "pawl"` needs. What `pawl --help` needs stays apart, so that it loads nothing else. */
const groups = [
  {
    name: "basics",
    test: /(schemas.(values.duration|values.json|errors|topics)|infra.(async.strays|files.(data-folder|text)))\.ts$/,
  },
  {
    name: "runtime",
    tags: ["$initial"],
    test: (id) => !/[\\/](cli|testing|frameworks)[\\/]/.test(id.slice(process.cwd().length)),
  },
];

const common = { platform: "node", external: (id) => !id.startsWith(".") && !isAbsolute(id) };

export default defineConfig([
  {
    ...common,
    input: {
      "cli/main": "cli/main.ts",
      "sdk/index": "sdk/index.ts",
      "sdk/testing/index": "sdk/testing/index.ts",
      "sdk/frameworks/ai": "sdk/frameworks/ai.ts",
      "sdk/frameworks/openai-agents": "sdk/frameworks/openai-agents.ts",
      "sdk/frameworks/langchain": "sdk/frameworks/langchain.ts",
    },
    output: { dir: "dist", chunkFileNames: "chunks/[name].js", codeSplitting: { groups } },
  },
  { ...common, input: "reports/report/thread.ts", output: { file: "dist/report-thread.js" } },
  { ...common, input: "sdk/runtime/reports/audit-thread.ts", output: { file: "dist/audit-thread.js" } },
]);
