import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { PAGES, parsePage, ROOT, readPage } from "./pages.ts";

type Page = (typeof PAGES)[number];

/** As GitHub makes them. A heading that is repeated gets a number. */
function anchorsOf({ prose }: Page): string[] {
  const slugs = [...prose.matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .replace(/\]\([^)]*\)/g, "")
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

function brokenLinks(page: Page): string[] {
  const prose = page.prose.replace(/`[^`]*`/g, "");
  const links = [...prose.matchAll(/\]\(([^)\s]+)|(?:src|href)="([^"]+)"|^\[[^\]^]+\]: (\S+)/gm)];
  return links
    .map(([, inline, attribute, defined]) => inline ?? attribute ?? defined)
    .filter((link) => {
      if (/^[a-z]+:/.test(link)) return false;
      const [file, anchor] = decodeURI(link).split("#");
      const path = posix.join(posix.dirname(page.path), file);
      if (!existsSync(join(ROOT, path))) return true;
      return anchor !== undefined && !anchorsOf(file ? readPage(path) : page).includes(anchor);
    });
}

test("every relative link leads to a file, and every anchor to a heading", () => {
  expect(PAGES.flatMap((page) => brokenLinks(page).map((link) => `${page.path}: ${link}`))).toEqual([]);
});

test("the check finds a missing file and a missing heading", () => {
  const text = "## It's `here`\n[a](#its-here) [b](#gone) [c](gone.md) [`d`](kafka.md#gone) [e](kafka.md#topics)";
  expect(brokenLinks(parsePage("docs/guides/made-up.md", text))).toEqual(["#gone", "gone.md", "kafka.md#gone"]);
});
