/** What the engine, its SDK and the providers put around a cause. None of it helps the person who reads a reason. */
const WRAPPING = [
  /^error: /,
  /error serializing property "[^"]*": /g,
  /\d+ errors? occurred: \* /g,
  /\S+\.go:\d+: /g,
  /sdk\.helper_schema: /g,
  /^\S+ resource '[^']*'( has a problem)?: /,
  /^Running program '[^']*' failed with an unhandled exception: /,
  /^(\w*Error: )+/,
  /(\d+ UNKNOWN|rpc error: code = \w+ desc =):? /g,
  /:? ?provider=\S+@[\w.+-]+/g,
  /\b(https )?response error StatusCode: \d+, RequestID: [^,]*, (api error )?/g,
  // A stack trace, once its lines have been joined.
  /\sat (async |new )?(\S+ (\[as \w+\] )?\()?(file:\/\/|node:|\/)\S+:\d+:\d+.*$/s,
];

/** The cause alone. A provider logs its error and also returns it, so one message can hold the same text twice. */
export function unwrapped(message: string): string {
  const bare = WRAPPING.reduce((text, wrapping) => text.replace(wrapping, ""), message).trim();
  return withoutRepeats(bare.split(" * ")).join("; ");
}

/** Without any message that another of them holds. */
export function withoutRepeats(messages: readonly string[]): string[] {
  const distinct = [...new Set(messages)];
  return distinct.filter((message) => !distinct.some((other) => other !== message && other.includes(message)));
}
