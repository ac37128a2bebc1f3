import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const pathOf = (file: string) => new URL(`../../${file}`, import.meta.url);
const page = readFileSync(pathOf("docs/explanation/guarantees.md"), "utf8");
const filesIn = (text: string) => Array.from(text.matchAll(/`(test\/[^`]+)`/g), ([, file]) => file as string);

test("each of the ten guarantees names a test, and every file that the page names exists", () => {
  const guarantees = page.split(/^#+ /m).filter((section) => /^\d+\. /.test(section));
  expect(guarantees.map((section) => filesIn(section).length > 0)).toEqual(new Array(10).fill(true));
  expect(filesIn(page).filter((file) => !existsSync(pathOf(file)))).toEqual([]);
});
