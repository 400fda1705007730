// A screen of the tests' own, on which files are dragged with the mouse as from a file manager.
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";
import { program } from "./needs.js";

/** Debian's own, which has its GTK. */
const PYTHON = "/usr/bin/python3";
const gtk = {
  met: spawnSync(PYTHON, ["-c", 'import gi; gi.require_version("Gtk", "3.0")']).status === 0,
  reason: "python3-gi or gir1.2-gtk-3.0 is not installed",
};
export const desktop = [program("Xvfb"), program("xdotool"), gtk];

const [WIDTH, HEIGHT] = [1440, 900];
/** A small window to the right of the browser's, out of which its arguments are dragged. */
const DRAG_SOURCE = `
import gi, pathlib, sys
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, Gtk
window = Gtk.Window(default_width=100, default_height=100)
window.move(${WIDTH + 20}, 300)
window.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
window.drag_source_add_uri_targets()
uris = [pathlib.Path(path).as_uri() for path in sys.argv[1:]]
window.connect("drag-data-get", lambda widget, context, data, info, time: data.set_uris(uris))
window.connect("map-event", lambda *_: print("ready", flush=True))
window.show()
Gtk.main()
`;

export async function openDesktop() {
  const args = ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", `${WIDTH + 140}x${HEIGHT}x24`];
  const server = spawn("Xvfb", args, { stdio: ["ignore", "pipe", "ignore"] });
  process.on("exit", () => server.kill());
  const env = { ...process.env, DISPLAY: `:${Number(await once(server.stdout, "data"))}` };
  const mouse = (...commands) => promisify(execFile)("xdotool", commands.join(" ").split(" "), { env });
  return {
    env,
    size: [WIDTH, HEIGHT],
    /** `when` waits for the browser to see the drag (`over`), and to take it (`dropped`). */
    async drag(paths, when) {
      const source = spawn(PYTHON, ["-c", DRAG_SOURCE, ...paths], { env, stdio: ["ignore", "pipe", "ignore"] });
      try {
        await once(source.stdout, "data");
        await mouse(
          `mousemove ${WIDTH + 100} 350 mousedown 1`,
          ...[80, 60, 40].map((x) => `sleep 0.1 mousemove ${WIDTH + x} 350`),
        );
        for (let step = 0; !(await when.over()); step++) {
          if (step > 300) throw new Error("the browser saw no drag");
          await mouse(`mousemove ${600 + (step % 2) * 10} 400 sleep 0.1`);
        }
        await mouse("mousemove 620 400 sleep 0.3 mouseup 1");
        await when.dropped();
      } finally {
        source.kill();
      }
    },
    close: () => server.kill(),
  };
}
