import { useState } from "preact/hooks";
import { type Example, exampleInput, examples } from "../inputs.js";
import { go } from "../route.js";
import { firstRoute, type Workspace } from "../workspace.js";
import { Picker } from "./header.js";

const WAYS = [
  ["The whole story", "sudo hopscope collect -o node.json", "Works without root too, with less to check."],
  ["PCI tree, slots and links", "sudo lspci -vvvxxxx > lspci.txt", ""],
  ["NVLink or HCCS", "nvidia-smi topo -m", "Or npu-smi info -t topo. Copy the output and paste it here."],
  [
    "What you may have already",
    "lstopo --whole-io lstopo.xml",
    "NCCL topology files and tar archives of sysfs open too.",
  ],
];

export function Welcome({ workspace }: { workspace: Workspace }) {
  const [offered] = useState(examples);
  /** Each example is opened once. */
  const show = async (chosen: Example[]): Promise<void> => {
    await workspace.load(chosen.filter(({ name }) => !workspace.files.some(({ id }) => id === name)).map(exampleInput));
    const [first, second] = chosen.map(({ name }) => name);
    const start = firstRoute([{ id: second ?? first, host: null, time: null }]);
    go(second ? { ...start, against: first, view: "compare" } : start);
  };
  return (
    <main class="welcome">
      <section class="drop">
        <h2>See how a GPU or NPU machine is wired</h2>
        <p>Drop files anywhere on this page, or paste a tool's output. Drop a folder to see a fleet.</p>
        <Picker onPick={workspace.open}>Choose files</Picker>
      </section>
      <section>
        <h3>Try an example</h3>
        <div class="row">
          {offered.map((example) => (
            <button key={example.name} type="button" onClick={() => show([example])}>
              {example.title}
            </button>
          ))}
          {offered.length > 1 && (
            <button type="button" onClick={() => show(offered.slice(0, 2))}>
              What changed on the faulty server
            </button>
          )}
        </div>
      </section>
      <section>
        <h3>Collect on the machine</h3>
        <dl class="pairs">
          {WAYS.map(([what, command, note]) => (
            <div key={command}>
              <dt>{what}</dt>
              <dd>
                <code>{command}</code> <span class="faint">{note}</span>
              </dd>
            </div>
          ))}
        </dl>
      </section>
    </main>
  );
}
