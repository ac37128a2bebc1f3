import type { ComponentChildren } from "preact";
import type { Tone } from "../parts/badge.tsx";
import { Icon } from "../parts/icon.tsx";

export function Stage({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <section aria-label={name}>
      <h3>{name}</h3>
      <div>{children}</div>
    </section>
  );
}

export function Line({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <div class={`line ${tone}`}>
      <Icon name={tone} />
      <p>{children}</p>
    </div>
  );
}

export function Aside({ text }: { text: string }) {
  return <span class="muted">{text}</span>;
}
