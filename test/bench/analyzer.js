// The analyzer in Chromium: how soon a picture is on screen, what scrolling costs, and its size.
import { statSync } from "node:fs";
import { serializeSnapshot } from "../../host/api/index.js";
import { ANALYZER, launch, openWindow, reportOf, settled } from "../support/browser.js";
import { hopscope } from "../support/cli.js";
import { generateFleet } from "../support/machines/fleet.js";
import { gpuServer } from "../support/machines/servers.js";
import { snapshotOf } from "../support/machines/sysfs.js";
import { wideMachine } from "../support/wide-machine.js";
import { median } from "./measure.js";
import { saved } from "./server.js";

const ROUNDS = 7;
const JUMPS = 30;
const FLEET_NODES = 1000;

/** In the page: resolves to the time at which a frame that holds `count` of `selector` has been painted. */
function watchFor([selector, count]) {
  globalThis.shown = new Promise((resolve) => {
    const look = () => {
      if (document.querySelectorAll(selector).length >= count) setTimeout(() => resolve(performance.now()));
      else requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
  });
}

/** Milliseconds from the start of navigation, in a new window each time. */
async function timeToShow(browser, file, ...wanted) {
  const { page, visit, close } = await openWindow(browser);
  await page.addInitScript(watchFor, wanted);
  await visit(file);
  const time = await page.evaluate(() => globalThis.shown);
  await close();
  return time;
}

async function timeToOpen(browser, file) {
  const { page, visit, close } = await openWindow(browser);
  await visit(ANALYZER);
  await settled(page);
  await page.evaluate(watchFor, [".sheet .gpu", 8]);
  await page.evaluate(() =>
    addEventListener("change", () => (globalThis.picked = performance.now()), { capture: true }),
  );
  await page.locator("header input[type=file]").first().setInputFiles(file);
  const time = await page.evaluate(async () => (await globalThis.shown) - globalThis.picked);
  await close();
  return time;
}

/** Jumps about the matrix, and gives the time until each new view is whole, and the most cells that it ever held. */
async function scroll(browser, endpoints) {
  const { page, visit, close } = await openWindow(browser);
  await visit(reportOf(saved("wide.json", serializeSnapshot(snapshotOf(wideMachine(endpoints)), { compact: true }))));
  await page.getByRole("link", { name: "Matrix" }).click();
  await settled(page);
  const result = await page.locator(".grid").evaluate(async (grid, jumps) => {
    const [times, counts] = [[], []];
    for (let jump = 1; jump <= jumps; jump++) {
      const start = performance.now();
      grid.scrollTo(((jump * 0.37) % 1) * grid.scrollWidth, ((jump * 0.61) % 1) * grid.scrollHeight);
      do await new Promise(requestAnimationFrame);
      while (grid.ariaBusy === "true");
      await new Promise((resolve) => setTimeout(resolve));
      times.push(performance.now() - start);
      counts.push(grid.querySelectorAll(".cell").length);
    }
    const cell = grid.querySelector(".cell");
    const fitting = Math.ceil(grid.clientWidth / cell.offsetWidth) * Math.ceil(grid.clientHeight / cell.offsetHeight);
    return { times, cells: Math.max(...counts), fitting };
  }, JUMPS);
  await close();
  return { ...result, time: median(result.times) };
}

/** From the start of navigation to the fleet's verdict, beside the command on the same files. */
async function timeFleet(browser) {
  const lines = [...generateFleet(FLEET_NODES, 2)].map(({ machine, root }) =>
    serializeSnapshot(snapshotOf(machine, { root }), { compact: true }).trim(),
  );
  const file = saved("analyzer-fleet.jsonl", lines.join("\n"));
  const [report, page, command] = [reportOf(file), [], []];
  for (let round = 0; round < 3; round++) {
    page.push(await timeToShow(browser, report, ".fleet h2", 1));
    const start = performance.now();
    hopscope(["fleet", file]);
    command.push(performance.now() - start);
  }
  return [median(page), median(command)];
}

export async function measure() {
  // As many functions as a real 8-GPU server has.
  const server = saved("server.json", serializeSnapshot(snapshotOf(gpuServer({ internals: 420, nvswitches: 4 }))));
  const [blank, report] = [saved("blank.html", "<!doctype html><p>blank</p>"), reportOf(server)];
  const browser = await launch();
  try {
    const runs = {
      blank: () => timeToShow(browser, blank, "p", 1),
      empty: () => timeToShow(browser, ANALYZER, ".welcome", 1),
      picture: () => timeToShow(browser, report, ".picture .gpu", 8),
      live: () => timeToShow(browser, report, ".sheet .gpu", 8),
      opened: () => timeToOpen(browser, server),
    };
    const times = Object.fromEntries(Object.keys(runs).map((name) => [name, []]));
    for (let round = 0; round < ROUNDS; round++) {
      for (const [name, run] of Object.entries(runs)) times[name].push(await run());
    }
    const row = (name, ours, reference, referenceName, unit, target) => ({
      name,
      ours,
      reference,
      referenceName,
      unit,
      target,
    });
    const [small, large] = [await scroll(browser, 256), await scroll(browser, 4096)];
    return [
      row("report: the server's picture appears", median(times.picture), median(times.blank), "a blank page", "ms", 3),
      row("report: the picture responds", median(times.live), median(times.empty), "the empty analyzer", "ms", null),
      row(
        "analyzer: a picked file's picture appears",
        median(times.opened),
        median(times.empty),
        "the empty analyzer",
        "ms",
        3,
      ),
      row("report: a fleet of 1,000 nodes responds", ...(await timeFleet(browser)), "`fleet`", "ms", null),
      row("4,096-endpoint matrix: cells drawn", large.cells, large.fitting, "cells that fit the view", "cells", 1),
      row("4,096-endpoint matrix: a jump to a new view", large.time, small.time, "256 endpoints", "ms", 3),
      row("analyzer: size of the file", statSync(ANALYZER).size / 1000, 1500, "the limit", "kB", 1),
    ];
  } finally {
    await browser.close();
  }
}
