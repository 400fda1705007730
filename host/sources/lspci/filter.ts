export const ELISION = /^[ \t]*(\.{3,}|\[\.{3}\]|<snip>)[ \t]*$/im;

/** Whether the paste shows a command that leaves functions out. */
export function wasFiltered(text: string): boolean {
  return /\blspci\b.{0,200}(\| *(\w?grep|rg|head|tail|sed|awk)\b| -[a-zA-Z]{0,8}[sd] ?["']?[\w:*.])/.test(text);
}

/** Redaction removes the prompt line, so a neutral one says what it said. */
export function keepingFilter(original: string, redacted: string): string {
  return wasFiltered(original) ? `$ lspci | grep\n${redacted}` : redacted;
}

export const isCommand = (line: string): boolean => line.includes("lspci") && /\blspci(\s+[-|]|\s*;|\s*$)/.test(line);
