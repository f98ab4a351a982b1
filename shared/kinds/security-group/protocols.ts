const NAMES = new Map([
  ["all", "-1"],
  ["1", "icmp"],
  ["6", "tcp"],
  ["17", "udp"],
  ["58", "icmpv6"],
]);

/** An IP protocol as AWS reports it, however it was written. */
export function protocolName(protocol: string): string {
  const lower = protocol.toLowerCase();
  return NAMES.get(lower) ?? lower;
}

export function hasPorts(protocol: string): boolean {
  return ["tcp", "udp"].includes(protocolName(protocol));
}

/** For these, `fromPort` and `toPort` hold the message's type and code. */
export function isIcmp(protocol: string): boolean {
  return ["icmp", "icmpv6"].includes(protocolName(protocol));
}
