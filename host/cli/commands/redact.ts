import { redact, redactCabling } from "../../analysis/redact.js";
import { defineCommand, FILE_ARGUMENT } from "../command.js";
import { displayName, readBytes } from "../io.js";
import { loadMachine } from "../load.js";
import { isCablingFile } from "../network-inputs.js";
import { SNAPSHOT_OPTIONS, writePacked, writeSnapshot } from "../snapshot-output.js";
import { notify } from "../streams.js";

export const redactCommand = defineCommand({
  usage: "redact [file]",
  summary: "A snapshot or a fabric's listing that is safe to post: no host names, serials, UUIDs, MACs or GUIDs",
  examples: [
    ["redact node01.json -o public.json", "With a random key that is then forgotten"],
    ["redact before.json --key-file key.txt -o a.json", "Snapshots redacted with one key still diff"],
  ],
  positionals: { file: FILE_ARGUMENT },
  options: {
    key: {
      type: "string",
      requiresArg: true,
      conflicts: "key-file",
      describe: "The secret that stand-ins are made from",
    },
    "key-file": {
      type: "string",
      requiresArg: true,
      describe: "Read the key from this file, so that `ps` does not show it",
    },
    ...SNAPSHOT_OPTIONS,
  },
  async run(args) {
    const key = args.keyFile === undefined ? args.key : new TextDecoder().decode(readBytes(args.keyFile)).trim();
    if (args.file !== undefined && isCablingFile(args.file)) {
      const text = redactCabling(readBytes(args.file), { key, name: displayName(args.file) });
      return writePacked(args.output, text, args.gzip);
    }
    const { snapshot } = await loadMachine(args.file);
    const redacted = redact(snapshot, { key });
    writeSnapshot(redacted, args);
    const dropped = snapshot.sources.filter(({ kind }) => !redacted.sources.some((source) => source.kind === kind));
    notify(
      dropped.map(({ kind }) => `dropped the source "${kind}": this release does not know where its identifiers are`),
    );
  },
});
