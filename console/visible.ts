// Characters that hide text or reverse it are spelt out, as JSON would. An approver must see what will be sent.
import { type ComponentChildren, options } from "preact";

const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

export function visible(text: string): string {
  const spell = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(INVISIBLE, (character) => character.split("").map(spell).join(""));
}

/** From now on every text that is drawn goes through `visible`, so that no view can forget. */
export function spellOutHiddenText(): void {
  function spelt(child: ComponentChildren): ComponentChildren {
    if (typeof child === "string") return visible(child);
    return Array.isArray(child) ? child.map(spelt) : child;
  }
  options.vnode = ({ props }) => {
    if (props.children) props.children = spelt(props.children);
  };
}
