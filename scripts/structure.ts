// Checks that imports run one way, that no files import each other in a circle, and that each type's name is unique.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

/** Each of these may import only those before it. */
const LAYERS = ["schemas", "policy", "infra", "views", "services", "reports", "sdk", "cli"];

const files = [...LAYERS, "console", "examples"]
  .flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => `${folder}/${name.replaceAll("\\", "/")}`),
  )
  .filter((file) => /\.tsx?$/.test(file) && !file.includes("node_modules"));
const imports = new Map(files.map((file) => [file, importsOf(file)]));

for (const problem of [...wrongDirections(), ...circles(), ...repeatedTypeNames()]) {
  console.error(problem);
  process.exitCode = 1;
}

/** The files of this repository that `file` imports, as paths from its root. Imports of types count too. */
function importsOf(file: string): string[] {
  const imported = readFileSync(file, "utf8").matchAll(/(?:\bfrom |\bimport\(?)\s*"([^"]+)"/g);
  return [...imported].flatMap(([, fileName = ""]) => {
    if (fileName === "pawl" && !file.startsWith("examples")) return ["sdk/index.ts"];
    return fileName.startsWith(".") ? [posix.join(posix.dirname(file), fileName)] : [];
  });
}

function* wrongDirections(): Generator<string> {
  for (const [file, targets] of imports) {
    for (const target of targets) {
      const reason = whyForbidden(file, target);
      if (reason) yield `${file} imports ${target}: ${reason}`;
    }
  }
}

function whyForbidden(file: string, target: string): string | undefined {
  const [layer = "", service] = file.split("/");
  const [targetLayer = "", targetService] = target.split("/");
  if (target === "package.json") return undefined;
  if (layer === "examples") return targetLayer === layer ? undefined : "an example uses only what `pawl` exports";
  if (layer === "console")
    return [layer, "schemas"].includes(targetLayer) ? undefined : "the console uses only schemas";
  if (!LAYERS.includes(targetLayer)) return `${targetLayer} is not one of ${LAYERS.join(", ")}`;
  if (LAYERS.indexOf(targetLayer) > LAYERS.indexOf(layer)) return `${layer} comes before ${targetLayer}`;
  const isOtherService = layer === "services" && targetLayer === layer && service !== targetService;
  return isOtherService ? "services talk only through the log" : undefined;
}

function circles(): string[] {
  const found: string[] = [];
  const visited = new Set<string>();
  const visit = (file: string, path: string[]) => {
    if (path.includes(file))
      found.push(`a circle of imports: ${[...path.slice(path.indexOf(file)), file].join(" -> ")}`);
    if (visited.has(file)) return;
    visited.add(file);
    for (const target of imports.get(file) ?? []) visit(target, [...path, file]);
  };
  for (const file of files) visit(file, []);
  return found;
}

function* repeatedTypeNames(): Generator<string> {
  const declaredIn = new Map<string, string>();
  for (const file of files.filter((each) => !each.startsWith("examples/"))) {
    for (const [, name = ""] of readFileSync(file, "utf8").matchAll(/^(?:export )?(?:interface|type|class) (\w+)/gm)) {
      if (declaredIn.has(name)) yield `${file} and ${declaredIn.get(name)} both declare ${name}: say what each holds`;
      declaredIn.set(name, file);
    }
  }
}
