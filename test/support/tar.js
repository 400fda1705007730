/** A ustar archive of `{ path, text }` files and `{ path, target }` links, with none of the checks that tar makes. */
export function tarOf(entries) {
  const blocks = entries.flatMap(({ path, text = "", target }) => {
    const header = Buffer.alloc(512);
    const data = Buffer.from(text);
    header.write(path, 0, 100);
    header.write(data.length.toString(8).padStart(11, "0"), 124);
    header.write(`${" ".repeat(8)}${target ? 2 : 0}${target ?? ""}`, 148, 109);
    header.write("ustar\x0000", 257);
    header.write(
      `${header
        .reduce((sum, byte) => sum + byte, 0)
        .toString(8)
        .padStart(6, "0")}\0`,
      148,
    );
    return [header, data, Buffer.alloc(-data.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}
