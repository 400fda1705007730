import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ANALYZER, chromium, download, openWindow, reportOf, settled } from "../support/browser.js";
import { hopscope, scratch } from "../support/cli.js";
import { BASE, FIXTURES, sample } from "../support/formats.js";
import { devicesOf } from "../support/machines/parts.js";
import { referencePair } from "../support/machines/reference.js";
import { gpuServer } from "../support/machines/servers.js";
import { snapshotOf } from "../support/machines/sysfs.js";
import { program, ROOT, SHARED, shared, testNeeding } from "../support/needs.js";
import { FAULTY, HEALTHY, printed, saved } from "../support/page-inputs.js";
import { boxLabels, cell, pageTest, pick, sharedBrowser, shownCells, tab, texts } from "../support/page-test.js";
import { tarOf } from "../support/tar.js";
import { wideMachine } from "../support/wide-machine.js";

test("the file is under 1.5 MB, and holds the command line's own core", () => {
  assert.ok(statSync(ANALYZER).size < 1_500_000);
  const core = readFileSync(join(ROOT, "dist/core.wasm")).toString("base64");
  const [, worker] = /id="worker"[^>]*>([^<]*)/.exec(readFileSync(ANALYZER, "utf8"));
  for (const script of [gunzipSync(Buffer.from(worker, "base64")), readFileSync(join(ROOT, "dist/node.js"))])
    assert.ok(script.includes(core));
});

test("report with no file is the empty analyzer, and with a bad one writes nothing", () => {
  assert.is(hopscope(["report"]).stdout, readFileSync(ANALYZER, "utf8"));
  const folder = scratch();
  const { status, stderr } = hopscope(["report", HEALTHY, join(ROOT, "LICENSE"), "-o", join(folder, "report.html")]);
  assert.equal([status, readdirSync(folder)], [2, []]);
  assert.match(stderr, /LICENSE: not a known format/);
});

pageTest(
  "each example's matrix, findings and diff equal the command line's",
  async (page, visit) => {
    const files = readdirSync(join(ROOT, "examples")).map((name) => join(ROOT, "examples", name));
    const examples = files.filter((file) => statSync(file).isFile() && hopscope(["show", file]).status === 0);
    assert.ok(examples.includes(HEALTHY) && examples.includes(FAULTY));
    for (const file of examples) {
      await visit(reportOf(file));
      const [matrix, check, diff] = [
        ["matrix", file],
        ["check", file],
        ["diff", HEALTHY, file],
      ].map((args) => hopscope([...args, "--format", "json"]).json());
      await tab(page, "Matrix");
      assert.equal(JSON.parse(await download(page, "Save JSON")), matrix);
      for (const [button, field] of [
        ["Link", "link"],
        ["Class", "pcie"],
        ["Switches", "switches"],
      ]) {
        await page.getByRole("button", { name: button, exact: true }).click();
        const expected = matrix[field].flatMap((values, row) =>
          values.map((value, column) => [row, column, `${value ?? "?"}`]),
        );
        assert.equal(await shownCells(page), expected);
      }
      await tab(page, "Findings");
      assert.equal(JSON.parse(await download(page, "Save JSON")), check);
      assert.equal(
        await texts(page, ".findings .message"),
        check.findings.map(({ message }) => message),
      );
      await tab(page, "Compare");
      await page.locator("aside input[type=file]").setInputFiles(HEALTHY);
      await page.getByRole("button", { name: "Swap" }).waitFor();
      await settled(page);
      assert.equal(JSON.parse(await download(page, "Save JSON")), diff);
      assert.equal(
        await texts(page, ".changes .message"),
        diff.changes.map(({ message }) => message),
      );
    }
  },
  { viewport: { width: 2400, height: 1200 } },
);

pageTest("a log whose lines start with braces is no fleet", async (page, visit) => {
  const log = saved(`${sample("nccl-log.txt")}\n{"loss": 2.1, "step": 1}\n{"loss": 1.9, "step": 2}\n`, "train.log");
  await visit(reportOf(log));
  await pick(page, log);
  assert.is(await download(page, "Save JSON"), printed("explain", log));
});

pageTest(
  "an archive packed with xz opens in the page",
  async (page, visit) => {
    const path = join(scratch(), "bundle.tar.xz");
    const tar = tarOf([{ path: "topo.txt", text: sample("nvidia-smi.txt") }]);
    writeFileSync(path, execFileSync("xz", { input: tar }));
    await visit(ANALYZER);
    await pick(page, path);
    await tab(page, "Matrix");
    assert.is(await cell(page, 0, 1).textContent(), "NV12");
  },
  { needs: [program("xz")] },
);

pageTest("names that hold markup stay text, in every view", async (page, visit) => {
  const NAME = '</script><i id="made">$& "<!--<script>';
  const machine = gpuServer({ model: NAME });
  const [card] = devicesOf(machine, "nic").filter(({ rdma }) => rdma);
  card.rdma.firmware = NAME;
  card.net = '<i id="made">';
  card.link.width = 4;
  const file = saved({ ...snapshotOf(machine), host: NAME }, '<i id="made">.json');
  await visit(reportOf(file));
  assert.ok((await texts(page, ".sheet text")).includes(NAME));
  assert.match(await page.locator("aside h2").textContent(), `${NAME}: `);
  await page.getByRole("searchbox").fill("<i id");
  await page.locator("#matches [role=option]").first().click();
  await settled(page);
  assert.ok((await texts(page, ".fact summary span")).includes(NAME));
  for (const view of ["Device", "Matrix", "Findings", "Compare", "Overview"]) {
    await tab(page, view);
    assert.is(await page.locator("#made").count(), 0);
  }
});

testNeeding([chromium], "the policy refuses a request, and a script that is not the page's own", async () => {
  const { page, visit, requests, close } = await openWindow(await sharedBrowser());
  await visit(ANALYZER);
  await settled(page);
  const refused = await page.evaluate(async () => {
    const directives = [];
    addEventListener("securitypolicyviolation", ({ effectiveDirective }) => directives.push(effectiveDirective));
    // The page's own file, so that nothing would be reached even if the policy were missing.
    await fetch(location.href).catch(() => {});
    document.head.append(Object.assign(document.createElement("script"), { text: "document.title = 'ran'" }));
    for (let frame = 0; frame < 120 && directives.length < 2; frame++) await new Promise(requestAnimationFrame);
    return directives.sort();
  });
  assert.equal([refused, await page.title(), requests], [["connect-src", "script-src-elem"], "hopscope", []]);
  await close();
});

pageTest(
  "a report shows its picture with scripts off",
  async (page, visit) => {
    await visit(reportOf(HEALTHY));
    assert.is(await page.locator("#preview .gpu:visible").count(), 8);
  },
  { javaScriptEnabled: false },
);

pageTest("opens by picker, drop and paste; a bad file leaves the others open", async (page, visit) => {
  await visit(ANALYZER);
  await pick(page, [join(BASE, "sysfs.tar.gz"), join(ROOT, "LICENSE"), join(BASE, "lstopo.xml")]);
  assert.match(await page.getByRole("alert").textContent(), /^LICENSE: not a known format/);
  assert.equal(
    await page
      .getByLabel("File", { exact: true })
      .locator("option")
      .evaluateAll((all) => all.map(({ value }) => value)),
    ["sysfs.tar.gz + lstopo.xml"],
  );

  await page.evaluate(
    (text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], "dropped.json"));
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    },
    readFileSync(HEALTHY, "utf8"),
  );
  await page.waitForURL(/dropped/);
  await settled(page);
  assert.is(await page.locator(".sheet .gpu").count(), 8);

  await page.evaluate(() => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "$ nvidia-smi topo -m\r\n  GPU0 GPU1\r\nGPU0  X  NV4\r\nGPU1  NV4  X\r\n");
    dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  });
  await page.waitForURL(/pasted/);
  await tab(page, "Matrix");
  assert.is(await cell(page, 0, 1).textContent(), "NV4");
});

pageTest("the empty page offers examples, and a cell lights its path", async (page, visit) => {
  await visit(ANALYZER);
  assert.match(await page.locator("main").textContent(), "hopscope collect");
  await page.getByRole("button", { name: /healthy/ }).click();
  await tab(page, "Matrix");
  await cell(page, 0, 7).click();
  await settled(page);
  assert.equal(await boxLabels(page, ".lit.device"), ["GPU0", "GPU7"]);
  const path = hopscope(["path", HEALTHY, "--from", "GPU0", "--to", "GPU7", "--format", "json"]).json();
  assert.equal(
    (await texts(page, ".hop")).map((text) => text.split(" ").at(-1)),
    path.hops.map(({ address }) => address),
  );
  assert.equal(
    await Promise.all(
      [".lit.switch", ".lit.interconnect", ".narrowest"].map((selector) => page.locator(`.sheet ${selector}`).count()),
    ),
    [path.switches, 1, 0],
  );
});

pageTest(
  "a change is marked on the picture and the matrix, and a finding leads to its evidence",
  async (page, visit) => {
    const machine = gpuServer();
    const before = saved({ ...snapshotOf(machine), time: "2026-01-01T00:00:00Z" }, "before.json");
    devicesOf(machine, "gpu")[2].link.width = 8;
    devicesOf(machine, "storage")[3].parent.children = [];
    await visit(reportOf(before, saved({ ...snapshotOf(machine), time: "2026-01-02T00:00:00Z" }, "after.json")));
    assert.equal([await boxLabels(page, ".device.error"), await boxLabels(page, ".ghost")], [["GPU2"], ["Drive"]]);
    await page.getByRole("button", { name: "Before" }).click();
    await settled(page);
    assert.equal(await boxLabels(page, ".device.error"), ["GPU2", "DISK3"]);
    await page.getByRole("button", { name: "After" }).click();

    await tab(page, "Matrix");
    await page.getByRole("button", { name: "GB/s" }).click();
    await settled(page);
    assert.is(await cell(page, 2, 3).getAttribute("title"), "GPU2 to GPU3: 31.5, was 63");
    assert.is(await page.locator('.cell.changed:not([data-row="2"], [data-column="2"])').count(), 0);

    await tab(page, "Findings");
    await page.locator("a.entry", { hasText: "x8" }).click();
    await settled(page);
    assert.equal(await boxLabels(page, ".selected"), ["GPU2"]);
    await page.locator("summary", { hasText: "PCIe link" }).click();
    assert.equal(await page.locator("details[open] .bits tbody tr").nth(1).locator("td").allTextContents(), [
      "9:4",
      "001000",
      "width",
      "x8",
    ]);
  },
);

pageTest("works by keyboard alone, and back, forward and reload keep their place", async (page, visit) => {
  await visit(reportOf(saved(snapshotOf(gpuServer()))));
  const heading = async (selector = "aside h2") => {
    await settled(page);
    return page.locator(selector).textContent();
  };
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key).then(() => settled(page));
  };
  await press("/");
  await page.keyboard.type("slot 3");
  await press("Enter");
  assert.match(await heading(), /^GPU2/);
  for (let stops = 0; !(await page.locator(".viewport:focus").count()); stops++)
    await press(stops < 12 ? "Tab" : assert.unreachable());
  await press("ArrowDown", "ArrowDown", "Enter");
  assert.match(await heading(), /^GPU3/);
  await page.goBack();
  assert.match(await heading(), /^GPU2/);
  await page.goForward();
  await page.reload();
  assert.match(await heading(), /^GPU3/);

  const width = async () => (await page.locator(".sheet").boundingBox()).width;
  const fitted = await width();
  await page.locator(".viewport").press("+");
  assert.ok((await width()) > fitted * 1.2);
  await tab(page, "Matrix");
  await page.locator(".grid").focus();
  await press("ArrowRight", "ArrowRight", "ArrowDown");
  assert.match(await heading(".path h2"), /^GPU1 to GPU2:/);
});

pageTest(
  "search finds what is folded away, and the saved SVG is the command line's",
  async (page, visit) => {
    const machine = gpuServer();
    const file = saved(snapshotOf(machine));
    await visit(reportOf(file));
    assert.is(
      await download(page, "Save SVG"),
      hopscope(["export", file, "--format", "svg", "--theme", "dark"]).stdout,
    );
    const [{ address }] = devicesOf(machine).filter(({ driver }) => driver === "ast");
    assert.not.match((await texts(page, ".sheet title")).join(), address);
    await page.getByRole("searchbox").fill(address);
    await page.keyboard.press("Enter");
    assert.match(await page.locator(".sheet .selected title").textContent(), address);

    const paper = () => page.locator(".sheet .paper").evaluate((element) => getComputedStyle(element).fill);
    assert.is.not(await paper(), "rgb(255, 255, 255)");
    await page.getByRole("button", { name: "Light or dark" }).click();
    assert.is(await paper(), "rgb(255, 255, 255)");
  },
  { colorScheme: "dark" },
);

pageTest("a large matrix holds only the cells in view, and they are right wherever it scrolls", async (page, visit) => {
  const machine = wideMachine(512);
  const gpus = devicesOf(machine, "gpu");
  await visit(reportOf(saved(snapshotOf(machine))));
  await tab(page, "Matrix");
  for (const offset of [0, 8000, 1e6]) {
    await page.locator(".grid").evaluate((grid, to) => grid.scrollTo(to * 1.3, to), offset);
    const cells = await shownCells(page);
    assert.ok(cells.length > 200 && cells.length < 600, `${cells.length} cells`);
    for (const [row, column, text] of cells) assert.is(text, referencePair(gpus[row], gpus[column]).pcie);
  }
  assert.is(await cell(page, 511, 511).textContent(), "X");
});

/** Pairs of texts that overlap, and texts that leave their box or the picture, as the browser has set them. */
function collisions(svg) {
  const boxOf = (element) => element.getBoundingClientRect();
  const all = [...svg.querySelectorAll("text")].map((text) => ({ text, box: boxOf(text) }));
  const overlap = (a, b) => [
    Math.min(a.right, b.right) - Math.max(a.left, b.left),
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top),
  ];
  return all.flatMap(({ text, box }, at) => {
    const [across, down] = overlap(box, boxOf(text.parentElement.querySelector(":scope > .box") ?? svg));
    const hit = all.slice(0, at).find((other) => Math.min(...overlap(box, other.box)) > 2.5);
    return hit || across < box.width - 1 || down < box.height - 1
      ? `${text.textContent} / ${hit?.text.textContent}`
      : [];
  });
}

async function assertTidy(page, visit, files) {
  await visit(ANALYZER);
  for (const file of files) {
    await pick(page, file);
    assert.is(await page.getByRole("alert").count(), 0, file);
    assert.equal(await page.locator(".sheet svg").evaluate(collisions), [], file);
  }
}

pageTest("no text of a picture overlaps another or leaves its box", (page, visit) =>
  assertTidy(page, visit, [HEALTHY, FAULTY, join(FIXTURES, "server/narrowed/sysfs.tar.gz")]),
);

pageTest(
  "nor does it on any real machine",
  (page, visit) => {
    const files = readdirSync(join(SHARED, "corpus"), { recursive: true }).filter((name) =>
      /^(?!truth)[^/]+\/.*(?<!expected)\.\w+$/.test(name),
    );
    return assertTidy(
      page,
      visit,
      files.map((name) => join(SHARED, "corpus", name)),
    );
  },
  { needs: [shared] },
);

test.run();
