// This installation of Pawl, whether it runs from its source or from dist.
import { createRequire } from "node:module";
import { dirname } from "node:path";

const require = createRequire(import.meta.url);

export const PACKAGE_FOLDER = dirname(require.resolve("pawl/package.json"));

export const manifest: { version: string; peerDependencies: { zod: string } } = require("pawl/package.json");
