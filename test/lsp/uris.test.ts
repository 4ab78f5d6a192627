import { expect, test } from "vitest";
import { fileOfUri, uriOfFile } from "../../server/src/lsp/uris.ts";

test.each([
  ["file:///c%3A/My%20Jobs/load.py", "C:/My Jobs/load.py"],
  ["file:///C:/My%20Jobs/load.py", "C:/My Jobs/load.py"],
  ["file:///d%3A/", "D:/"],
  ["file:///d%3A/jobs/", "D:/jobs"],
  ["file://server/share/%C3%A9%23.py", "//server/share/é#.py"],
])("on Windows, %s is %s", (uri, file) => {
  expect(fileOfUri(uri, true)).toBe(file);
  expect(fileOfUri(uriOfFile(file, true), true)).toBe(file);
});

test.each([
  ["file:///home/a%20b/100%25%3F.py", "/home/a b/100%?.py"],
  ["file:///home/jobs/", "/home/jobs"],
  ["file:///", "/"],
])("elsewhere, %s is %s", (uri, file) => {
  expect(fileOfUri(uri, false)).toBe(file);
  expect(fileOfUri(uriOfFile(file, false), false)).toBe(file);
});
