import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { serializeSnapshot } from "../../host/api/index.js";
import { ANALYZER, download, reportOf, settled } from "../support/browser.js";
import { hopscope, scratch } from "../support/cli.js";
import { generateFleet } from "../support/machines/fleet.js";
import { snapshotOf } from "../support/machines/sysfs.js";
import { pageTest } from "../support/page-test.js";
import * as played from "../support/play.js";
import { a3Server, rackTray } from "../support/played-machines.js";

const NODES = [...generateFleet(120, 2)];
const FAULTY = NODES.filter(({ fault }) => fault);
const snapshots = () => NODES.map(({ machine, root }) => snapshotOf(machine, { root }));
const texts = (page, selector) => page.locator(selector).allTextContents();

function folderOf(all) {
  const folder = join(scratch(), "rack");
  mkdirSync(folder);
  for (const snapshot of all)
    writeFileSync(join(folder, `${snapshot.host}.json.gz`), gzipSync(serializeSnapshot(snapshot)));
  return folder;
}

/** As the operating system drops it, so that the page meets a real folder. */
async function drop(page, path) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await session.send("Input.dispatchDragEvent", { type, x: 400, y: 300, data });
  await page.locator(".fleet, [role=alert]").waitFor();
  assert.equal(await texts(page, "[role=alert]"), []);
}

pageTest(
  "a dropped folder gives the command line's report, and an outlier opens against its majority",
  async (page, visit) => {
    const folder = folderOf(snapshots());
    writeFileSync(join(folder, "broken.json"), "ssh: connection refused");
    writeFileSync(join(folder, ".being-written.tmp"), "{");
    await visit(ANALYZER);
    await drop(page, folder);
    assert.equal(
      JSON.parse(await download(page, "Save JSON")),
      hopscope(["fleet", "rack", "--format", "json"], { cwd: join(folder, "..") }).json(),
    );
    assert.equal(
      (await texts(page, ".outliers button.entry strong")).sort(),
      FAULTY.map(({ machine }) => machine.host),
    );
    assert.equal(await texts(page, ".unreadable strong"), ["rack/broken.json"]);

    const { machine, fault } = FAULTY.find((node) => node.fault.kind === "link-width");
    await page.locator("button.entry", { hasText: machine.host }).click();
    await page.locator(".changes .entry").first().waitFor();
    await settled(page);
    assert.match(
      await page.locator(".sheet .device.error").textContent(),
      new RegExp(`slot ${fault.slot} .*link-width`, "s"),
    );
    assert.not((await texts(page, ".changes strong")).includes("replaced"));

    await page.goBack();
    const healthy = NODES.findLast((node) => !node.fault).machine.host;
    await page.getByLabel("Find a host").fill(healthy);
    await page.getByRole("button", { name: healthy }).click();
    await page.getByRole("button", { name: "Peer" }).waitFor();
    await settled(page);
    assert.equal(
      [await page.locator(".sheet text").first().textContent(), await page.locator(".sheet .error").count()],
      [healthy, 0],
    );
  },
);

pageTest("JSON Lines, and the files of a report, are fleets too", async (page, visit) => {
  const all = snapshots().filter((_, at) => at < 9 && !NODES[at].fault);
  const stream = join(scratch(), "fleet.gz");
  writeFileSync(stream, gzipSync(all.map((snapshot) => serializeSnapshot(snapshot, { compact: true })).join("\r\n")));
  await visit(ANALYZER);
  await drop(page, stream);
  assert.is(await page.locator(".fleet h2").textContent(), `${all.length} nodes in 3 groups, 0 outliers`);

  const folder = folderOf(all);
  await visit(reportOf(...readdirSync(folder).map((name) => join(folder, name))));
  await page.getByRole("button", { name: "Fleet" }).click();
  await page.getByRole("button", { name: all[4].host }).click();
  await page.getByRole("button", { name: "Peer" }).waitFor();
  assert.is(await page.getByLabel("File", { exact: true }).locator("option").count(), all.length);
});

pageTest(
  "a picked folder shows cliques, SuperPoDs and a split rack",
  async (page, visit) => {
    const machines = [
      ...[1, 2, 3, 4].map((tray) => rackTray({ host: `n${tray}`, tray, ...(tray > 2 && { cliques: [5, 6, 7, 8] }) })),
      ...[0, 1].map((server) => a3Server({ host: `p${server}`, dies: 2, pod: 3, server })),
    ];
    const all = [];
    for (const machine of machines) all.push(await played.snapshotOf(machine));
    await visit(ANALYZER);
    await page.locator("input[webkitdirectory]").setInputFiles(folderOf(all));
    const domains = page.getByRole("region", { name: "Fabric domains" }).locator("article");
    await domains.first().waitFor();
    const described = await domains.evaluateAll((cards) =>
      cards.map((card) => [...card.querySelectorAll("strong, button")].map(({ textContent }) => textContent).join(" ")),
    );
    assert.equal(described, [
      "NVLink: 8 GPUs on 2 nodes n1 n2",
      "NVLink: 8 GPUs on 2 nodes n3 n4",
      "SuperPoD 3: 4 NPUs in 2 servers p0 p1",
    ]);
    assert.equal(await texts(page, ".fabric-findings strong"), ["split-clique"]);
  },
  { needs: [played.compiler] },
);

test.run();
