// Debian's Firefox, over WebDriver BiDi. Playwright drives only its own build of Firefox.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import WebSocket from "ws";
import { scratch } from "./cli.js";
import { findProgram, program } from "./needs.js";

export const firefox = program("firefox-esr");

function listeningAt(child) {
  return new Promise((resolve, reject) => {
    let printed = "";
    child.stderr.on("data", (chunk) => {
      printed += chunk;
      const [, address] = /BiDi listening on (ws:\S+)\s/.exec(printed) ?? [];
      if (address) resolve(address);
    });
    child.on("exit", () => reject(new Error(`Firefox did not start: ${printed}`)));
  });
}

/** Firefox on one of desktop.js. `errors` lists all that its pages complain of. */
export async function launchFirefox({ env, size: [width, height] }) {
  const [profile, downloads] = [scratch(), scratch()];
  const preferences = {
    "browser.download.folderList": 2,
    "browser.download.dir": downloads,
    "browser.download.alwaysOpenPanel": false,
    // It reaches for nothing beyond this machine.
    "network.dns.disabled": true,
  };
  const lines = Object.entries(preferences).map((pair) => `user_pref(${pair.map((part) => JSON.stringify(part))});\n`);
  writeFileSync(join(profile, "user.js"), lines.join(""));
  const args = [
    "--width",
    `${width}`,
    "--height",
    `${height}`,
    "--no-remote",
    "--profile",
    profile,
    "--remote-debugging-port=0",
  ];
  const child = spawn(findProgram("firefox-esr"), args, {
    stdio: ["ignore", "ignore", "pipe"],
    env: { ...env, HOME: profile },
  });
  process.on("exit", () => child.kill());
  const socket = new WebSocket(`${await listeningAt(child)}/session`);
  await once(socket, "open");

  const [waiting, errors, saving] = [[], [], []];
  socket.on("message", (data) => {
    const { id, type, method, params, result, message } = JSON.parse(data);
    if (type !== "event") waiting[id][type === "success" ? "resolve" : "reject"](result ?? new Error(message));
    else if (method === "browsingContext.downloadEnd") saving.shift()?.(params.filepath);
    else if (params.level === "error") errors.push(params.text);
  });
  const send = (method, params) =>
    new Promise((resolve, reject) =>
      socket.send(JSON.stringify({ id: waiting.push({ resolve, reject }) - 1, method, params })),
    );
  await send("session.new", { capabilities: {} });
  await send("session.subscribe", { events: ["log.entryAdded", "browsingContext.downloadEnd"] });
  const { context } = await send("browsingContext.create", { type: "tab" });

  const run = async (expression) => {
    const { result, exceptionDetails } = await send("script.evaluate", {
      expression,
      target: { context },
      awaitPromise: true,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.text);
    return result;
  };
  const find = async (selector, text = "") => {
    const all = `[...document.querySelectorAll(${JSON.stringify(selector)})]`;
    const found = `${all}.find((one) => one.textContent.includes(${JSON.stringify(text)}))`;
    const { sharedId } = await run(`${found}?.scrollIntoView({ block: "nearest" }), ${found}`);
    if (!sharedId) throw new Error(`the page has no ${selector} with "${text}"`);
    return { sharedId };
  };
  const act = (source) => send("input.performActions", { context, actions: [{ id: source.type, ...source }] });
  return {
    errors,
    send: (method, params) => send(method, { context, ...params }),
    async visit(file) {
      for (const url of ["about:blank", pathToFileURL(file).href])
        await send("browsingContext.navigate", { context, url, wait: "complete" });
    },
    /** The argument and the result go as JSON. */
    async evaluate(body, argument) {
      const call = `Promise.resolve((${body})(${JSON.stringify(argument)})).then((value) => JSON.stringify(value ?? null))`;
      return JSON.parse((await run(call)).value);
    },
    /** With the mouse, on the first that matches and holds the text. */
    async click(selector, text) {
      const move = {
        type: "pointerMove",
        x: 0,
        y: 0,
        origin: { type: "element", element: await find(selector, text) },
      };
      await act({
        type: "pointer",
        actions: [move, { type: "pointerDown", button: 0 }, { type: "pointerUp", button: 0 }],
      });
    },
    type: (text) =>
      act({
        type: "key",
        actions: [...text].flatMap((value) => ["keyDown", "keyUp"].map((type) => ({ type, value }))),
      }),
    setFiles: async (selector, files) => send("input.setFiles", { context, element: await find(selector), files }),
    /** The path of the next file that is saved. */
    nextDownload: () => new Promise((resolve) => saving.push(resolve)),
    async close() {
      const exited = once(child, "exit");
      await send("browser.close", {});
      await exited;
    },
  };
}
