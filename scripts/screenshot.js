// Makes docs/analyzer.png from the built analyzer: node scripts/screenshot.js
import { join } from "node:path";
import { ANALYZER, launch, openWindow, settled } from "../test/support/browser.js";
import { ROOT } from "../test/support/needs.js";

const browser = await launch();
const { page, visit } = await openWindow(browser, { deviceScaleFactor: 1.5, viewport: { width: 1440, height: 830 } });
await visit(ANALYZER);
await page.getByRole("button", { name: "What changed" }).click();
await page.locator(".changes").waitFor();
await page.mouse.move(0, 0);
await settled(page);
await page.screenshot({ path: join(ROOT, "docs/analyzer.png") });
await browser.close();
