// The pieces that every page is laid out with.
import type { ComponentChildren } from "preact";
import { href } from "../route.ts";

type Children = { children?: ComponentChildren };

export function Heading({ title, about, children }: { title: string; about?: string } & Children) {
  return (
    <header class="heading">
      <div>
        <h1>{title}</h1>
        {about && <p class="muted">{about}</p>}
      </div>
      <div class="buttons">{children}</div>
    </header>
  );
}

export function Section({ title, about, children }: { title: string; about?: string } & Children) {
  return (
    <section class="stack" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {about && <p class="muted">{about}</p>}
      </header>
      {children}
    </section>
  );
}

type NamedValues = Record<string, ComponentChildren>;

/** Named values side by side, in small type or large. One that is absent is left out. */
export function Details({ of, large }: { of: NamedValues; large?: boolean }) {
  const terms = Object.entries(of).filter(([, value]) => value || value === 0);
  return (
    <dl class={large ? "figures card" : "details"}>
      {terms.map(([term, value]) => (
        <div key={term}>
          <dt>{term}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function MissionLink({ id, proposal }: { id: string; proposal?: string }) {
  return <a href={href(["missions", id], { proposal })}>{id}</a>;
}

/** To a proposal's place in the timeline. The evidence `input` is no proposal, and has a tab of its own. */
export function ProposalLink({ mission, id }: { mission: string; id: string }) {
  const address =
    id === "input" ? href(["missions", mission, "values"]) : href(["missions", mission], { proposal: id });
  return <a href={address}>{id}</a>;
}
