// Debian's Chromium, with the network off.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium as driver } from "playwright-core";
import { hopscope, scratch } from "./cli.js";
import { findProgram, program, ROOT } from "./needs.js";

export const chromium = program("chromium");
export const ANALYZER = join(ROOT, "dist/analyzer.html");
const LAPTOP = { width: 1440, height: 800 };

export const launch = () => driver.launch({ executablePath: findProgram("chromium") });

/** A new window. `requests` lists all that it asks for beyond the page itself, and `errors` all that it complains of. */
export async function openWindow(browser, options = {}) {
  const context = await browser.newContext({ offline: true, viewport: LAPTOP, ...options });
  const page = await context.newPage();
  const [requests, errors] = [[], []];
  context.on("request", (request) => {
    if (!request.isNavigationRequest() ? !/^(blob|data):/.test(request.url()) : !request.url().startsWith("file:"))
      requests.push(request.url());
  });
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.setDefaultTimeout(60_000);
  return { page, requests, errors, visit: (file) => page.goto(pathToFileURL(file).href), close: () => context.close() };
}

/** The path of what `hopscope report` writes for these files. */
export function reportOf(...files) {
  const path = join(scratch(), "report.html");
  const { status, stderr } = hopscope(["report", ...files, "-o", path]);
  if (status !== 0) throw new Error(stderr);
  return path;
}

/** Waits until the page has all that it has asked its worker for. */
export async function settled(page) {
  await page.evaluate(async () => {
    for (let quiet = 0; quiet < 3; ) {
      await new Promise(requestAnimationFrame);
      quiet = document.querySelector('progress, [aria-busy="true"], #preview svg, #app:empty') ? 0 : quiet + 1;
    }
  });
}

export async function download(page, button) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: button }).click()]);
  return readFileSync(await file.path(), "utf8");
}
