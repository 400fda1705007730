import type { FileTree } from "./file-tree.js";

export type Strings = Record<string, string>;

const DIGITS: string[] = [];

export function toHex(bytes: Uint8Array): string {
  if (DIGITS.length === 0) for (let byte = 0; byte < 256; byte++) DIGITS.push(byte.toString(16).padStart(2, "0"));
  let text = "";
  for (let at = 0; at < bytes.length; at++) text += DIGITS[bytes[at]];
  return text;
}

export function fromHex(text: string): Uint8Array {
  return Uint8Array.from(text.match(/../g) ?? [], (digits) => Number.parseInt(digits, 16));
}

/** A file tree whose failures are written down instead of thrown, so that each costs one value. */
export class Recorder {
  private errors: Strings = {};

  constructor(private readonly tree: FileTree) {}

  list(path: string): string[] {
    return (this.attempt(path, () => this.tree.list(path)) ?? []).sort();
  }

  text(path: string): string | undefined {
    return this.attempt(path, () => this.tree.readText(path));
  }

  link(path: string): string | undefined {
    return this.attempt(path, () => this.tree.readLink(path));
  }

  ranges<T>(path: string, use: (read: (offset: number, length: number) => Uint8Array) => T): T | undefined {
    return this.attempt(path, () => this.tree.withFile(path, use));
  }

  /** Stores each of `names` that exists under `folder`, keyed by `prefix` and its name. */
  copy(into: Strings, folder: string, names: readonly string[], prefix = `${folder}/`): void {
    for (const name of names) {
      const text = this.text(`${folder}/${name}`);
      if (text !== undefined) into[prefix + name] = text;
    }
  }

  /** The failures since the last call. */
  takeErrors(): Strings {
    const { errors } = this;
    this.errors = {};
    return errors;
  }

  private attempt<T>(path: string, action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      const { code } = error as { code?: unknown };
      if (typeof code !== "string") throw error; // Our own bug, not the machine's answer.
      this.errors[path] = code;
      return undefined;
    }
  }
}
