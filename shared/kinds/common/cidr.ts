import { isIPv4, isIPv6, SocketAddress } from "node:net";

export interface Cidr {
  family: "ipv4" | "ipv6";
  prefix: number;
  /** As AWS reports it: lower case, with zeros compressed. */
  text: string;
  /** Bits are set beyond the prefix, as in `10.0.0.7/24`. AWS would quietly widen that to the whole block. */
  hasHostBits: boolean;
}

function ipv4Number(address: string): number {
  return address.split(".").reduce((sum, octet) => sum * 256 + Number(octet), 0);
}

function ipv6Number(address: string): bigint {
  const [head = [], tail = []] = address.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return BigInt(`0x${groups.map((group) => group.padStart(4, "0")).join("")}`);
}

export function parseCidr(text: string): Cidr | undefined {
  const [, address = "", length] = /^([\d.]+|[\da-f:]+)\/(0|[1-9]\d{0,2})$/i.exec(text) ?? [];
  const prefix = Number(length);
  if (isIPv4(address) && prefix <= 32) {
    return { family: "ipv4", prefix, text, hasHostBits: ipv4Number(address) % 2 ** (32 - prefix) !== 0 };
  }
  if (!isIPv6(address) || prefix > 128) return undefined;
  const short = new SocketAddress({ address, family: "ipv6" }).address;
  const hasHostBits = ipv6Number(address) % 2n ** BigInt(128 - prefix) !== 0n;
  return { family: "ipv6", prefix, text: `${short}/${prefix}`, hasHostBits };
}

/** The `index`th of the blocks that an IPv4 block splits into when its prefix grows by `bits`. */
export function subBlock(block: string, bits: number, index: number): string {
  const [address = "", length] = block.split("/");
  const prefix = Number(length) + bits;
  const start = ipv4Number(address) + index * 2 ** (32 - prefix);
  return `${[24, 16, 8, 0].map((shift) => (start >>> shift) & 255).join(".")}/${prefix}`;
}
