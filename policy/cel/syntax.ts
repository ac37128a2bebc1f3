// Questions about an expression's syntax tree.
import type { ASTNode } from "@marcbachmann/cel-js";

const COMPREHENSIONS = new Set(["all", "exists", "exists_one", "map", "filter"]);

/** `locals` are the names that an enclosing macro binds. */
type Visitor = (node: ASTNode, parent: ASTNode | undefined, locals: string[]) => void;

/** Visits every node, parents first, except the name that a macro binds. */
export function walk(node: ASTNode, visit: Visitor, parent?: ASTNode, locals: string[] = []): void {
  visit(node, parent, locals);
  const { outside, local, inside } = childrenOf(node);
  for (const child of outside) walk(child, visit, node, locals);
  for (const child of inside ?? []) walk(child, visit, node, local ? [...locals, local] : locals);
}

function childrenOf(node: ASTNode): { outside: ASTNode[]; local?: string; inside?: ASTNode[] } {
  switch (node.op) {
    case "value":
    case "id":
      return { outside: [] };
    case ".":
    case ".?":
      return { outside: [node.args[0]] };
    case "!_":
    case "-_":
      return { outside: [node.args] };
    case "map":
      return { outside: node.args.flat() };
    case "call":
      return { outside: node.args[1] };
    case "rcall": {
      const [method, receiver, [first, ...rest]] = node.args;
      if (first?.op === "id" && COMPREHENSIONS.has(method)) {
        return { outside: [receiver], local: first.args, inside: rest };
      }
      if (first?.op === "id" && method === "bind") {
        return { outside: rest.slice(0, 1), local: first.args, inside: rest.slice(1) };
      }
      return { outside: [receiver, ...node.args[2]] };
    }
    default:
      return { outside: node.args };
  }
}

/** For `a.b`, `a.?b` and `a['b']`: `a` and "b". */
export function selection(node: ASTNode | undefined): { from: ASTNode; field: string } | undefined {
  if (node?.op === "." || node?.op === ".?") return { from: node.args[0], field: node.args[1] };
  if (node?.op !== "[]" && node?.op !== "[?]") return undefined;
  const field = literalString(node.args[1]);
  return field === undefined ? undefined : { from: node.args[0], field };
}

export function literalString(node: ASTNode | undefined): string | undefined {
  return node?.op === "value" && typeof node.args === "string" ? node.args : undefined;
}

export interface VariableUse {
  variable: string;
  /** The field read from it. Undefined where the variable is used whole. */
  field: string | undefined;
  offset: number;
}

/** The variables that an expression takes from outside. */
export function referencesOf(tree: ASTNode): VariableUse[] {
  const references: VariableUse[] = [];
  walk(tree, (node, parent, locals) => {
    if (node.op !== "id" || locals.includes(node.args)) return;
    references.push({ variable: node.args, field: selection(parent)?.field, offset: node.start });
  });
  return references;
}

const STRING_OR_GAP = /("""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|(?:\s|\/\/.*)+/g;

/** The same expression on one line and without comments, so that reflowing it leaves the policy's hash alone. */
export function oneLine(source: string): string {
  return source.replace(STRING_OR_GAP, (gap: string, text: string | undefined, offset: number) => {
    if (text !== undefined) return text;
    const before = source[offset - 1] ?? "(";
    const after = source[offset + gap.length] ?? ")";
    return "([".includes(before) || ")].".includes(after) ? "" : " ";
  });
}
