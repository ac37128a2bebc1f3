// Checks that imports run one way, cli -> sdk -> services -> infra -> schemas, and that no service imports another.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import ts from "typescript";

const LAYERS = ["schemas", "infra", "services", "sdk", "cli"];

/** Both paths are from the repository's root. */
function objection(from: string, to: string): string | undefined {
  const [[layer = "", service], [otherLayer = "", otherService]] = [from.split("/"), to.split("/")];
  if (to === "package.json") return undefined;
  if (layer === "examples") return otherLayer === "examples" ? undefined : "an example uses only what `pawl` exports";
  if (!LAYERS.includes(otherLayer)) return `${otherLayer} is not part of the package`;
  if (LAYERS.indexOf(otherLayer) > LAYERS.indexOf(layer)) return `${layer} is below ${otherLayer}`;
  return layer === "services" && otherLayer === layer && service !== otherService
    ? "services talk only through the log"
    : undefined;
}

const files = [...LAYERS, "examples"].flatMap((layer) =>
  readdirSync(layer, { recursive: true, encoding: "utf8" }).map((name) =>
    posix.join(layer, name.replaceAll("\\", "/")),
  ),
);
for (const file of files.filter((name) => /\.tsx?$/.test(name))) {
  for (const { fileName } of ts.preProcessFile(readFileSync(file, "utf8")).importedFiles) {
    const target =
      fileName === "pawl" && !file.startsWith("examples")
        ? "sdk/index.ts"
        : fileName.startsWith(".") && posix.join(posix.dirname(file), fileName);
    const problem = target && objection(file, target);
    if (!problem) continue;
    console.error(`${file} imports ${fileName}: ${problem}`);
    process.exitCode = 1;
  }
}
