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
