/** Something wrong with what the user gave us. The command line prints its message and exits 2. */
export class InputError extends Error {
  override name = "InputError";
}

/** Runs `action`, putting the file's name in front of any input error. */
export function naming<T>(file: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (error instanceof InputError && !error.message.startsWith(`${file}: `)) {
      throw new InputError(`${file}: ${error.message}`);
    }
    throw error;
  }
}
