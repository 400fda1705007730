// The main jobs, in a second engine.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ANALYZER, reportOf, settled } from "../support/browser.js";
import { hopscope } from "../support/cli.js";
import { desktop, openDesktop } from "../support/desktop.js";
import { firefox, launchFirefox } from "../support/firefox.js";
import { sample } from "../support/formats.js";
import { testNeeding } from "../support/needs.js";
import { boot, EXAMPLES, FAULTY, HEALTHY, printed } from "../support/page-inputs.js";

const ENTER = "\ue007";
let screen;
let page;
test.after(async () => {
  await page?.close();
  screen?.close();
});

function firefoxTest(name, file, body) {
  testNeeding([firefox, ...desktop], name, async () => {
    screen ??= await openDesktop();
    page ??= await launchFirefox(screen);
    await page.visit(file());
    await settled(page);
    await body();
    assert.equal([await texts("[role=alert]"), page.errors], [[], []]);
  });
}

const texts = (selector) =>
  page.evaluate((all) => [...document.querySelectorAll(all)].map((one) => one.textContent), selector);
const click = (selector, text) => page.click(selector, text).then(() => settled(page));

async function saved(button) {
  const path = page.nextDownload();
  await page.click("button", button);
  return readFileSync(await path, "utf8");
}

async function drop(...paths) {
  await page.evaluate(() => {
    globalThis.dropped = new Promise((resolve, reject) => {
      addEventListener("drop", () => resolve(), { once: true });
      setTimeout(() => reject(new Error("nothing was dropped")), 60_000);
    });
    globalThis.dropped.catch(() => {});
  });
  await screen.drag(paths, {
    over: () => page.evaluate(() => document.querySelector(".dropping") !== null),
    dropped: () => page.evaluate(() => globalThis.dropped),
  });
  await settled(page);
}

firefoxTest(
  "a report opens on its answer, and leads from a finding to a path",
  () => reportOf(FAULTY),
  async () => {
    assert.is(await saved("Save JSON"), printed("explain", FAULTY));
    assert.is((await texts(".sheet .gpu")).length, 8);
    await click("a.entry", "link-width");
    assert.match((await texts("aside h2"))[0], /^GPU2/);
    await click("nav a", "Matrix");
    assert.is(await saved("Save JSON"), printed("matrix", FAULTY));
    await click('[data-row="2"][data-column="7"]');
    assert.equal(await texts(".sheet .lit.device > text:first-of-type"), ["GPU2", "GPU7"]);
    assert.is(await saved("Save the path"), printed("path", FAULTY, "--from", "GPU2", "--to", "GPU7"));
    await page.type(`/mlx5_7${ENTER}`);
    await settled(page);
    assert.match((await texts("aside h2"))[0], "mlx5_7");
  },
);

firefoxTest(
  "two dropped boots are compared",
  () => ANALYZER,
  async () => {
    await drop(boot("removed"), boot("base"));
    assert.is(await saved("Save JSON"), printed("diff", boot("base"), boot("removed")));
    assert.match((await texts(".sheet .ghost"))[0], "slot 12");
  },
);

firefoxTest(
  "a picked file and a paste are read",
  () => ANALYZER,
  async () => {
    await page.evaluate((text) => {
      Object.assign(document.querySelector("textarea"), { value: text }).dispatchEvent(new Event("input"));
    }, sample("nvidia-smi.txt"));
    await click("button", "Read it");
    await click("nav a", "Matrix");
    assert.equal(await texts('[data-row="0"][data-column="1"]'), ["NV12"]);
    await page.setFiles("header input", [HEALTHY]);
    await settled(page);
    assert.is(await saved("Save SVG"), hopscope(["export", HEALTHY, "--format", "svg"]).stdout);
  },
);

firefoxTest(
  "a dropped folder is a fleet, with its network and a path through that",
  () => ANALYZER,
  async () => {
    const here = (...args) => hopscope([...args, "--format", "json"], { cwd: EXAMPLES }).stdout;
    await drop(join(EXAMPLES, "fleet"), join(EXAMPLES, "fabric.txt"));
    assert.is(await saved("Save JSON"), here("fleet", "fleet", "--network", "fabric.txt"));
    await click(".findings button", "node05");
    assert.match((await texts("aside h2"))[0], /^node05/);
    await click(".sides a");
    await click("nav a", "Network");
    await click("[data-host=node01] .nic", "GPU0");
    await click("[data-host=node06] .nic", "GPU1");
    const ends = ["--from", "node01:GPU0", "--to", "node06:GPU1"];
    assert.is(await saved("Save the path"), here("path", "fleet", "--network", "fabric.txt", ...ends));
  },
);

test.run();
