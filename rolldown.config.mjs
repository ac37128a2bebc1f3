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
    test: (id) => !/[\\/](cli|testing)[\\/]/.test(id.slice(process.cwd().length)),
  },
];

export default defineConfig({
  input: { "cli/main": "cli/main.ts", "sdk/index": "sdk/index.ts", "sdk/testing/index": "sdk/testing/index.ts" },
  platform: "node",
  external: (id) => !id.startsWith(".") && !isAbsolute(id),
  output: { dir: "dist", chunkFileNames: "chunks/[name].js", codeSplitting: { groups } },
});
