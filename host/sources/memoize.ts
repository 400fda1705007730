const MOST_REMEMBERED = 4096;
const LONGEST_REMEMBERED = 1024;

/** For parsers of file contents: a machine's hundreds of functions say the same few things. */
export function memoize<T>(parse: (text: string) => T | undefined): (text: string | undefined) => T | undefined {
  const answers = new Map<string, T | null>();
  return (text) => {
    if (text === undefined) return undefined;
    let answer = answers.get(text);
    if (answer === undefined) {
      answer = parse(text) ?? null;
      if (answers.size === MOST_REMEMBERED) answers.clear();
      if (text.length <= LONGEST_REMEMBERED) answers.set(text, answer);
    }
    return answer ?? undefined;
  };
}
