// The console's page, scripts and styles. They hold no data, so they need no token.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, extname, join } from "node:path";
import { type Context, Hono } from "hono";
import { etag } from "hono/etag";
import { CHART_STYLE } from "../../../schemas/pages/chart-style.ts";

const { resolve } = createRequire(import.meta.url);
const inPackage = (name: string, path: string) => join(dirname(resolve(`${name}/package.json`)), path);

/** Files of dependencies, served as they were published. */
const LIBRARIES: Record<string, [dependency: string, path: string]> = {
  "preact.js": ["preact", "dist/preact.module.js"],
  "hooks.js": ["preact", "hooks/dist/hooks.module.js"],
  "jsx-runtime.js": ["preact", "jsx-runtime/dist/jsxRuntime.module.js"],
  "inter.woff2": ["@fontsource-variable/inter", "files/inter-latin-wght-normal.woff2"],
};

const MEDIA_TYPES: Record<string, string> = {
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

/** `root` leads from the page to the gateway. Every address is relative, so that a proxy can serve it under any path. */
function pageAt(root: string, hasOwnSignIn: boolean): { html: string; headers: Record<string, string> } {
  const importMap = JSON.stringify({
    imports: {
      preact: `${root}console/libraries/preact.js`,
      "preact/hooks": `${root}console/libraries/hooks.js`,
      "preact/jsx-runtime": `${root}console/libraries/jsx-runtime.js`,
    },
  });
  const html = `<!doctype html>
<html lang="en" data-sign-in="${hasOwnSignIn ? "token" : "host"}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Pawl</title>
<link rel="icon" href="${root}console/styles/pawl.svg">
<link rel="stylesheet" href="${root}console/styles/console.css">
<script type="importmap">${importMap}</script>
<script type="module" src="${root}console/app/main.js"></script>
<body><noscript>The console needs JavaScript.</noscript></body>
</html>
`;
  const scripts = `script-src 'self' 'sha256-${createHash("sha256").update(importMap).digest("base64")}'`;
  return {
    html,
    headers: { ...HEADERS, "Content-Security-Policy": `${HEADERS["Content-Security-Policy"]}; ${scripts}` },
  };
}

const HEADERS = {
  "Content-Security-Policy": [
    "default-src 'none'",
    "style-src 'self'",
    "font-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    // With no policy that could make one, no string can ever be parsed as markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join("; "),
  "X-Content-Type-Options": "nosniff",
  "Referrer-Policy": "no-referrer",
  "Cache-Control": "no-cache",
};

export function consolePages({ base, hasOwnSignIn }: { base: string; hasOwnSignIn: boolean }): Hono {
  // No pattern lets a dot into a folder's name, so no path can leave its folder.
  return new Hono()
    .get("/", (context) => {
      if (!existsSync(inPackage("pawl", "dist/browser/console/main.js")))
        return context.text("The console is not built. In Pawl's source folder, run: npm run build", 503);
      // Some servers redirect /pawl/ to /pawl, from where a relative address starts one level up.
      const root = new URL(context.req.url).pathname.endsWith("/") ? "./" : `./${base.split("/").at(-1)}/`;
      const { html, headers } = pageAt(root, hasOwnSignIn);
      return context.html(html, 200, headers);
    })
    .get("/console/app/:path{[a-z/-]+\\.js}", etag(), (context) =>
      send(context, inPackage("pawl", `dist/browser/console/${context.req.param("path")}`)),
    )
    .get("/console/schemas/:name{[a-z-]+\\.js}", etag(), (context) =>
      send(context, inPackage("pawl", `dist/browser/schemas/${context.req.param("name")}`)),
    )
    .get("/console/chart.css", etag(), (context) => context.body(CHART_STYLE, 200, headersFor("chart.css")))
    .get("/console/styles/:name{[a-z-]+\\.[a-z]+}", etag(), (context) =>
      send(context, inPackage("pawl", `console/styles/${context.req.param("name")}`)),
    )
    .get("/console/libraries/:name{[a-z-]+\\.[a-z0-9]+}", etag(), (context) => {
      const library = LIBRARIES[context.req.param("name")];
      return library ? send(context, inPackage(...library)) : context.notFound();
    });
}

function headersFor(file: string): Record<string, string> {
  return { ...HEADERS, "Content-Type": MEDIA_TYPES[extname(file)] ?? "application/octet-stream" };
}

async function send(context: Context, file: string): Promise<Response> {
  const bytes = await readFile(file).catch(() => undefined);
  return bytes ? context.body(new Uint8Array(bytes), 200, headersFor(file)) : context.notFound();
}
