import { oneLine, printable } from "./output.ts";

export interface Progress extends Disposable {
  /** Prints those of the lines that the last call did not have. */
  show(lines: string[]): void;
}

const ERASE_LINE = "\r\u001B[2K";

/** A log of what changes. On a terminal, a running clock stands below it. */
export function startProgress(stream: NodeJS.WriteStream, now: () => number = Date.now): Progress {
  const began = now();
  const isLive = stream.isTTY && process.env.TERM !== "dumb";
  const elapsed = (): string => `${Math.floor((now() - began) / 1000)}s`.padStart(5);
  const draw = (text: string): unknown => isLive && stream.write(ERASE_LINE + text);
  const ticker = setInterval(() => draw(`${elapsed()}  … `), 1000).unref();
  let shown = new Set<string>();
  return {
    show(lines) {
      for (const line of lines.filter((it) => !shown.has(it))) {
        draw("");
        stream.write(`${elapsed()}  ${printable(oneLine(line))}\n`);
      }
      shown = new Set(lines);
    },
    [Symbol.dispose]() {
      clearInterval(ticker);
      draw("");
    },
  };
}
