// Markup as a tree. Text enters a page only through `markup`, which escapes it.

export interface Element {
  tag: string;
  attributes: Record<string, string | number>;
  children: (Element | string)[];
}

export function element(tag: string, attributes: Element["attributes"], ...children: Element["children"]): Element {
  return { tag, attributes, children };
}

export function markup(node: Element | string): string {
  if (typeof node === "string") return escaped(node);
  const attributes = Object.entries(node.attributes).map(([name, value]) => ` ${name}="${escaped(String(value))}"`);
  return `<${node.tag}${attributes.join("")}>${node.children.map(markup).join("")}</${node.tag}>`;
}

/** Characters that could hide or reorder text are shown as their codes. */
function escaped(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Cf}\p{Cs}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`)
    .replace(/[&<>"']/g, (special) => `&#${special.charCodeAt(0)};`);
}
