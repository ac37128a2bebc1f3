// The YAML text of a policy: its value, and the line and column of each part.
import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type Scalar,
  visit,
  type YAMLMap,
} from "yaml";
import { InputError, messageOf } from "../../schemas/errors.ts";
import type { Problem } from "./location.ts";

const MAX_CHARACTERS = 1_000_000;
const MAX_ALIASES = 1000;
/** In one map, such as `actions`, or one list. */
const MAX_ENTRIES = 2_000;
const QUOTE_HINT = "if this is a CEL expression, put it in quotes";
const LOST_LETTER = "a letter here became \ufffd when the file was opened in the wrong encoding; type it again";
const CAUSED_BY_BARE_CEL = new Set(["BLOCK_AS_IMPLICIT_KEY", "BLOCK_IN_FLOW", "UNEXPECTED_TOKEN"]);

interface Located {
  offset: number;
  cause: string;
}

type YamlMember = { key: unknown; value: unknown };

export class PolicyText {
  readonly value: unknown;
  readonly #text: string;
  readonly #fileName: string;
  readonly #lines = new LineCounter();
  readonly #document: Document;

  /** Throws an InputError if the text is not YAML. */
  constructor(text: string, fileName: string) {
    if (text.length > MAX_CHARACTERS) {
      throw new InputError(`${fileName}:1:1: a policy may have at most ${MAX_CHARACTERS} characters`);
    }
    // The parser does not end a line at a lone CR, so a comment would run on over the rules below it.
    this.#text = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
    this.#fileName = fileName;
    // The core schema keeps 09:30, 2026-12-25 and "no" as the strings that they look like.
    const options = { lineCounter: this.#lines, schema: "core", merge: true, prettyErrors: false, uniqueKeys: false };
    let faults: Located[];
    try {
      this.#document = parseDocument(this.#text, { ...options, logLevel: "error" });
      faults = this.#faults();
      if (faults.length === 0) this.value = this.#document.toJS({ maxAliasCount: MAX_ALIASES }) ?? {};
    } catch (thrown) {
      throw new InputError(`${fileName}:1:1: ${messageOf(thrown)}`);
    }
    if (faults.length > 0) throw this.#error(faults);
  }

  /** One error that lists them all, in the order of the file. */
  errorFor(problems: Problem[]): InputError {
    return this.#error(problems.map((problem) => ({ offset: this.#offsetOf(problem), cause: problem.cause })));
  }

  #error(faults: Located[]): InputError {
    const lines = faults
      .toSorted((left, right) => left.offset - right.offset)
      .map(({ offset, cause }) => {
        const { line, col } = this.#lines.linePos(offset);
        return `${this.#fileName}:${Math.max(line, 1)}:${Math.max(col, 1)}: ${cause}`;
      });
    return new InputError([...new Set(lines)].join("\n"));
  }

  #faults(): Located[] {
    const faults = this.#document.errors.map(({ code, message, pos }) => ({
      offset: pos[0],
      cause: CAUSED_BY_BARE_CEL.has(code) ? `${message}; ${QUOTE_HINT}` : message,
    }));
    // Editors show these as line ends and YAML does not, so a rule that follows one would be part of the comment.
    for (const { index } of this.#text.matchAll(/#.*[\u2028\u2029]|#.*[\v\f\u0085](?=.*\S)/g)) {
      faults.push({ offset: index, cause: "this comment ends in an unusual line separator; use an ordinary line end" });
    }
    visit(this.#document, {
      Node: (_key, node, ancestors) => {
        const report = (cause: string) => faults.push({ offset: node.range?.[0] ?? 0, cause });
        // YAML would drop the "!" of `check: ! input.risky`, and so turn the rule round.
        if (node.tag) report(`YAML reads a leading "!" as a tag; ${QUOTE_HINT}`);
        if (isScalar(node) && node.value === "__proto__") report("__proto__ cannot be used as a name");
        if (isScalar(node) && node.source?.includes("\ufffd")) report(LOST_LETTER);
        if (isCollection(node) && node.items.length > MAX_ENTRIES) {
          report(`this has ${node.items.length} entries, and a map or a list may have ${MAX_ENTRIES}`);
          return visit.BREAK;
        }
        if (isMap(node)) faults.push(...repeatedKeys(node));
        if (!isAlias(node)) return;
        const anchored = node.resolve(this.#document);
        if (!anchored) report(`there is no anchor &${node.source} above this alias`);
        else if (ancestors.includes(anchored)) report(`the alias *${node.source} is inside its own anchor`);
      },
    });
    return faults;
  }

  /** As near as the text has: a key that is missing is reported at the map that lacks it. */
  #offsetOf({ path, at }: Problem): number {
    let member: YamlMember = { key: undefined, value: this.#document.contents };
    for (const step of path) {
      const next = this.#member(member.value, step);
      if (!next) return startOf(member.key) ?? startOf(member.value) ?? 0;
      member = next;
    }
    const value = isAlias(member.value) ? member.value.resolve(this.#document) : member.value;
    if (typeof at === "number" && isScalar(value)) return this.#offsetWithin(value, at);
    return (at === "key" ? startOf(member.key) : undefined) ?? startOf(member.value) ?? startOf(member.key) ?? 0;
  }

  #member(parent: unknown, step: string | number): YamlMember | undefined {
    const node = isAlias(parent) ? parent.resolve(this.#document) : parent;
    if (isSeq(node)) return typeof step === "number" ? { key: undefined, value: node.items[step] } : undefined;
    if (!isMap(node)) return undefined;
    const named = (name: string) => node.items.find(({ key }) => isScalar(key) && (key.source ?? key.value) === name);
    const merged = named("<<")?.value;
    const parents = isSeq(merged) ? merged.items : [merged];
    return named(String(step)) ?? parents.map((other) => this.#member(other, step)).find(Boolean);
  }

  /** Folding and indentation change only white space, so the other characters are counted. */
  #offsetWithin(scalar: Scalar, offset: number): number {
    const [start = 0, end = 0] = scalar.range ?? [];
    let position = start;
    if (scalar.type?.startsWith("QUOTE")) position += 1;
    if (scalar.type?.startsWith("BLOCK")) position = this.#text.indexOf("\n", start);
    let toSkip = String(scalar.value).slice(0, offset).replace(/\s/g, "").length;
    for (; position < end - 1; position++) {
      if (/\S/.test(this.#text.charAt(position)) && toSkip-- === 0) break;
    }
    return position;
  }
}

/** The parser's own check of this takes quadratic time. */
function repeatedKeys({ items }: YAMLMap): Located[] {
  const seen = new Set<string>();
  return items.flatMap(({ key }) => {
    if (!isScalar(key) || typeof key.value === "symbol") return [];
    const name = String(key.value);
    const isRepeated = seen.has(name);
    seen.add(name);
    return isRepeated ? [{ offset: startOf(key) ?? 0, cause: `the key ${name} is given twice` }] : [];
  });
}

function startOf(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined;
}
