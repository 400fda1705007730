export interface Address {
  domain: number;
  bus: number;
  device: number;
  function: number;
}

const ADDRESS = /^(?:([0-9a-f]{1,8}):)?([0-9a-f]{1,2}):([01]?[0-9a-f])\.([0-7])$/i;

/** Reads any tool's spelling: with or without a domain, of any width, in either case. */
export function parseAddress(text: string): Address | undefined {
  const match = ADDRESS.exec(text.trim());
  if (!match) return undefined;
  const [domain, bus, device, fn] = match.slice(1).map((digits) => Number.parseInt(digits ?? "0", 16));
  return { domain, bus, device, function: fn };
}

export function hex(value: number, digits: number): string {
  return value.toString(16).padStart(digits, "0");
}

/** Two hexadecimal digits in either case. A digit's code ends in its value, and a letter's in 9 less. */
export function hexByte(text: string, at: number): number {
  const high = text.charCodeAt(at);
  const low = text.charCodeAt(at + 1);
  return (((high & 0xf) + 9 * (high >> 6)) << 4) | ((low & 0xf) + 9 * (low >> 6));
}

/** A host bridge's address: `dddd:bb`. */
export function formatBus(domain: number, bus: number): string {
  return `${hex(domain, 4)}:${hex(bus, 2)}`;
}

/** As sysfs spells it. */
export function formatAddress({ domain, bus, device, function: fn }: Address): string {
  return `${formatBus(domain, bus)}:${hex(device, 2)}.${fn}`;
}

export function normalizeAddress(text: string): string | undefined {
  const address = parseAddress(text);
  return address && formatAddress(address);
}

export function compareAddresses(
  { address: a = "" }: { address?: string },
  { address: b = "" }: { address?: string },
): number {
  return a.length - b.length || (a < b ? -1 : Number(a > b));
}
