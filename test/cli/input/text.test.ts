import { describe, expect, it } from "vitest";
import { jsonArgument } from "../../../cli/flags/json-argument.ts";
import { decodeText } from "../../../infra/files/text.ts";
import { PolicyText } from "../../../policy/load/source.ts";
import { readSource } from "../../../sdk/define/documents.ts";
import { save } from "./files.ts";

const POLICY = '# Refunds\nwhen: input.account == "Zürich"\n';
const RULES = { when: 'input.account == "Zürich"' };

describe("a text file", () => {
  it.each([
    ["UTF-8", Buffer.from(POLICY)],
    ["UTF-8 with a byte-order mark", Buffer.from(`\ufeff${POLICY}`)],
    ["UTF-16LE", Buffer.from(`\ufeff${POLICY}`, "utf16le")],
    ["UTF-16BE", Buffer.from(`\ufeff${POLICY}`, "utf16le").swap16()],
    ["CRLF line ends", Buffer.from(POLICY.replaceAll("\n", "\r\n"))],
    ["CR line ends", Buffer.from(POLICY.replaceAll("\n", "\r"))],
  ])("is read in %s", (_, bytes) => {
    expect(decodeText(bytes, "policy.yaml")).toBe(POLICY);
  });

  it.each([
    ["Windows-1252", Buffer.from(POLICY, "latin1"), 2],
    ["UTF-16 with no byte-order mark", Buffer.from(POLICY, "utf16le"), 1],
    ["UTF-8 that ends inside a letter", Buffer.from("a\nb\nü").subarray(0, -1), 3],
  ])("is refused with its line in %s", (_, bytes, line) => {
    expect(() => decodeText(bytes, "f")).toThrow(`f:${line}: this line is not UTF-8 text; save the file as UTF-8`);
  });

  it("is read in that way as a policy and as a JSON argument", async () => {
    expect(() => readSource(save(Buffer.from(POLICY, "latin1"), "policy.yaml"), ".")).toThrow("policy.yaml:2: ");
    const json = '{\n"city": "Zürich"}';
    await expect(jsonArgument("It", `@${save(Buffer.from(json, "latin1"), "a.json")}`)).rejects.toThrow("a.json:2: ");
    const wide = save(Buffer.from(`\ufeff${json}`, "utf16le"), "b.json");
    expect(await jsonArgument("It", `@${wide}`)).toEqual({ city: "Zürich" });
  });
});

describe("a policy's text", () => {
  it("keeps the rules below a comment whose line ends in CR", () => {
    expect(new PolicyText(POLICY.replaceAll("\n", "\r"), "p").value).toEqual(RULES);
  });

  it.each(["\u2028", "\u2029", "\u0085", "\v"])("is refused when a comment ends in %j", (separator) => {
    expect(() => new PolicyText(POLICY.replace("\n", separator), "p")).toThrow(
      "p:1:1: this comment ends in an unusual",
    );
  });

  it("is refused when a rule has lost a letter", () => {
    expect(() => new PolicyText(POLICY.replace("ü", "\ufffd"), "p")).toThrow("p:2:7: a letter here became");
  });
});
