import { test } from "uvu";
import * as assert from "uvu/assert";
import { chromium, launch, openWindow, settled } from "./browser.js";
import { testNeeding } from "./needs.js";

let browser;
test.after(() => browser?.close());

export async function sharedBrowser() {
  browser ??= await launch();
  return browser;
}

/** A test in a window of its own, which also holds the page to making no request and logging no error. */
export function pageTest(name, body, { needs = [], ...options } = {}) {
  testNeeding([chromium, ...needs], name, async () => {
    const window = await openWindow(await sharedBrowser(), options);
    await body(window.page, async (file) => {
      await window.visit(file);
      if (options.javaScriptEnabled !== false) await settled(window.page);
    });
    assert.equal([window.requests, window.errors], [[], []]);
    await window.close();
  });
}

export const texts = (page, selector) => page.locator(selector).allTextContents();
export const boxLabels = (page, selector) => texts(page, `.sheet ${selector} > text:first-of-type`);
export const cell = (page, row, column) => page.locator(`[data-row="${row}"][data-column="${column}"]`);
export const heading = (page) => page.locator(".panel h2").last().textContent();

export const click = (locator) => locator.click().then(() => settled(locator.page()));
export const press = (page, name) => click(page.getByRole("button", { name }).first());
export const tab = (page, name) => click(page.getByRole("navigation").getByRole("link", { name }));

export async function pick(page, files) {
  await page.locator("header input[type=file]").first().setInputFiles(files);
  await settled(page);
}

/** As the operating system drops them, so that the page meets real files and folders. */
export async function drop(page, ...files) {
  const session = await page.context().newCDPSession(page);
  await page.evaluate(() => {
    globalThis.dropped = new Promise((resolve) => addEventListener("drop", () => resolve(), { once: true }));
  });
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await session.send("Input.dispatchDragEvent", { type, x: 200, y: 20, data });
  await page.evaluate(() => globalThis.dropped);
  await settled(page);
}

export async function shownCells(page) {
  await settled(page);
  return page
    .locator(".cell")
    .evaluateAll((cells) => cells.map(({ dataset, textContent }) => [+dataset.row, +dataset.column, textContent]));
}
