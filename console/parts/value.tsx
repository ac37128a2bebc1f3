// A user's or a model's value. Strings keep their quotes, so that "17" cannot pass for 17.
import { useState } from "preact/hooks";
import type { ARTIFACT } from "../../schemas/values/template.ts";
import { request } from "../http.ts";
import { useFirst } from "./more.tsx";

const MEMBERS_AT_ONCE = 200;
const MAX_PREVIEW_LENGTH = 240;

/** The key of a reference to a large value, which the log keeps apart from its event. */
const STORED: typeof ARTIFACT = "$pawl";

const literal = (value: unknown) => JSON.stringify(value) ?? "null";
const keyName = (key: string) => (/^[\w$-]+$/.test(key) ? key : literal(key));
const membersOf = (value: unknown) => (typeof value === "object" && value !== null ? Object.entries(value) : []);

/** The whole value, a member to a line. */
export function Value({ value }: { value: unknown }) {
  const members = membersOf(value);
  const { shown, more } = useFirst(members, MEMBERS_AT_ONCE);
  const reference = members.find(([key]) => key === STORED)?.[1];
  if (reference) return <Stored key={literal(reference)} reference={reference} />;
  if (members.length === 0) return <span class={`literal ${typeof value}`}>{literal(value)}</span>;
  return (
    <dl class="value">
      {shown.map(([key, member]) => (
        <div key={key} class={membersOf(member).length > 0 ? "nested" : ""}>
          <dt>{Array.isArray(value) ? `[${key}]` : keyName(key)}</dt>
          <dd>
            <Value value={member} />
          </dd>
        </div>
      ))}
      {more}
    </dl>
  );
}

function Stored({ reference }: { reference: unknown }) {
  const [loaded, setLoaded] = useState<{ value: unknown } | { problem: string }>({ problem: "" });
  const load = () =>
    request("console/stored", { method: "POST", body: JSON.stringify({ reference }) })
      .then((response) => response.json())
      .then(setLoaded, (error: Error) => setLoaded({ problem: error.message }));
  if ("value" in loaded) return <Value value={loaded.value} />;
  return (
    <span class="buttons">
      <button type="button" class="button" onClick={load}>
        Show this large value
      </button>
      {loaded.problem}
    </span>
  );
}

/** As much of the value as fits on one line. */
export function Preview({ value }: { value: unknown }) {
  const members = Array.isArray(value) ? [] : membersOf(value).slice(0, 8);
  const brief = (member: unknown) => literal(member).slice(0, MAX_PREVIEW_LENGTH);
  return (
    <span class="preview">
      {members.length === 0 && brief(value)}
      {members.map(([key, member]) => (
        <span key={key}>
          <i>{keyName(key)}</i> {brief(member)}{" "}
        </span>
      ))}
    </span>
  );
}

/** The same, from the start of a value's JSON, which may stop anywhere. */
export function TextPreview({ json }: { json: string }) {
  const tokens = [...json.matchAll(/("(?:[^"\\]|\\.)*"?|[^\s"{}[\],:]+)(:?)/g)];
  return (
    <span class="preview">
      {tokens.map(({ 1: token = "", 2: colon, index }) =>
        colon ? <i key={index}>{token.slice(1, -1)} </i> : <span key={index}>{token} </span>,
      )}
    </span>
  );
}
