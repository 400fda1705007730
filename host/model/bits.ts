/** From bit `low` up, `length` bits. Meanings are by value; without them one bit is "set" or "clear". */
export type Field = [
  low: number,
  length: number,
  name: string,
  meanings?: Record<number, string> | ((code: number) => string),
];

export function readField(value: number, [low, length]: Field): number {
  return (value >>> low) & ((1 << length) - 1);
}
