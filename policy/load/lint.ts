// Mistakes that the type check of cel-js lets through, and that would make a rule quietly true, false or unusable.
import type { ASTNode } from "@marcbachmann/cel-js";
import { messageOf } from "../../schemas/errors.ts";
import { literalString, selection, walk } from "../cel/syntax.ts";
import { ACCESSORS, toDuration, toTimestamp } from "../cel/time.ts";
import { Zone } from "../zone.ts";
import { suggest } from "./suggest.ts";
import type { Field, Types } from "./types.ts";
import type { UseZone } from "./zones.ts";

export interface Mistake {
  cause: string;
  offset: number;
}

const NUMERIC_FUNCTIONS = new Set(["min", "max", "abs", "sum"]);

/** The tree must have been through the type check, though it need not have passed. */
export function lint(tree: ASTNode, types: Types, useZone: UseZone): Mistake[] {
  const mistakes: Mistake[] = [];
  walk(tree, (node) => {
    const found = [wrongField(node, types), wrongChoice(node, types), wrongZone(node, useZone), wrongArgument(node)];
    mistakes.push(...found.filter((mistake) => mistake !== undefined));
  });
  return mistakes;
}

function checkedType(node: ASTNode): string | undefined {
  const { checkedType: type } = node as { checkedType?: { name: string } };
  return type?.name.replace(/^optional<(.*)>$/, "$1");
}

/** cel-js leaves the fields inside `has()` without a type, so they are followed here. */
function fieldAt(node: ASTNode, types: Types): Field | undefined {
  const selected = selection(node);
  return selected && types.fieldsOf(typeAt(selected.from, types))?.get(selected.field);
}

function typeAt(node: ASTNode, types: Types): string {
  const selected = selection(node);
  const valueOfMap = () => selected && /^map<string, (.*)>$/.exec(typeAt(selected.from, types))?.[1];
  return checkedType(node) ?? fieldAt(node, types)?.type ?? valueOfMap() ?? "dyn";
}

function wrongField(node: ASTNode, types: Types): Mistake | undefined {
  const selected = selection(node);
  const fields = selected && types.fieldsOf(typeAt(selected.from, types));
  if (!selected || !fields || fields.has(selected.field)) return undefined;
  const owner = node.input.slice(selected.from.start, selected.from.end).replace(/\s+/g, " ");
  return {
    cause: `${owner} has no field ${selected.field}${suggest(selected.field, fields.keys())}`,
    offset: node.input.lastIndexOf(selected.field, node.end - selected.field.length),
  };
}

function wrongChoice(node: ASTNode, types: Types): Mistake | undefined {
  if (node.op !== "==" && node.op !== "!=" && node.op !== "in") return undefined;
  const [left, right] = node.args;
  const choices = (fieldAt(left, types) ?? fieldAt(right, types))?.choices;
  for (const operand of right.op === "list" ? right.args : node.args) {
    const text = literalString(operand);
    if (!choices || text === undefined || choices.includes(text)) continue;
    return { cause: `this field is never '${text}'${suggest(text, choices)}`, offset: operand.start };
  }
  return undefined;
}

function wrongZone(node: ASTNode, useZone: UseZone): Mistake | undefined {
  let argument: ASTNode | undefined;
  if (node.op === "call" && node.args[0] === "timestamp") argument = node.args[1][1];
  if (node.op === "rcall" && (node.args[0] === "date" || Object.hasOwn(ACCESSORS, node.args[0]))) {
    argument = node.args[2][0];
  }
  if (!argument) return undefined;
  const name = literalString(argument);
  const cause = name === undefined ? "a time zone must be written out, such as 'Europe/Paris'" : useZone(name);
  return cause === undefined ? undefined : { cause, offset: argument.start };
}

function wrongArgument(node: ASTNode): Mistake | undefined {
  if (node.op !== "call" && node.op !== "rcall") return undefined;
  const name = node.args[0];
  const [first, second] = node.op === "call" ? node.args[1] : node.args[2];
  const type = checkedType(node) ?? "dyn";
  if (NUMERIC_FUNCTIONS.has(name) && !/^(int|double|dyn|[A-Z]|google.protobuf.Timestamp)$/.test(type)) {
    return { cause: `${name} takes numbers, not ${type}`, offset: node.start };
  }
  const text = literalString(first);
  if (!first || text === undefined) return undefined;
  try {
    if (name === "duration") toDuration(text);
    if (name === "timestamp") toTimestamp(text, second && new Zone("UTC", {}));
    if (name === "matches") new RegExp(text).test("");
    return undefined;
  } catch (thrown) {
    return { cause: messageOf(thrown), offset: first.start };
  }
}
