// `--digest`, for the commands that put a node's snapshot into a fleet's folder.
import { statSync } from "node:fs";
import { InputError } from "../snapshot/errors.js";
import { POLICY_OPTION } from "./command.js";
import { loadPolicy, withFile } from "./io.js";

export const DIGEST_OPTIONS = {
  digest: { type: "boolean", describe: "Also write the digest that `fleet` would make of it, in .digests/ beside it" },
  policy: { ...POLICY_OPTION, describe: "With --digest: the policy that `fleet` will be given" },
} as const;

/** Or nothing yet. A stream or a device cannot be read back. */
function isFileOrFolder(output = "-"): boolean {
  if (output === "-" || /^\/dev\/(fd\/|std)/.test(output)) return false;
  const stats = withFile(output, "write", () => statSync(output, { throwIfNoEntry: false }));
  return !stats || stats.isFile() || stats.isDirectory();
}

/** Refuses a mistake before any work is done. Gives what to call once the snapshot's file is written. */
export async function digestWriter(args: {
  digest?: boolean;
  policy?: string;
  output?: string;
}): Promise<(file?: string) => void> {
  if (!args.digest) {
    if (args.policy !== undefined) throw new InputError("--policy is for --digest; `check --policy` judges a machine");
    return () => {};
  }
  if (!isFileOrFolder(args.output)) throw new InputError("--digest needs a file to lie beside: give -o DIR/");
  const [policy, { storeDigest }] = await Promise.all([loadPolicy(args.policy), import("./fleet/stored-digest.js")]);
  return (file) => storeDigest(file as string, policy);
}
