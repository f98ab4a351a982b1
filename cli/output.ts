export interface JsonOption {
  json?: boolean;
}

/** Control characters but tab and newline, and the marks that reorder text. */
const UNSAFE = /(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu;

/** Spells out whatever a terminal would act on. The spelling is JSON's, so JSON stays valid and equal. */
export function printable(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** For users' text within a line, so that it cannot pose as another line. */
export function oneLine(text: string): string {
  return text.split(/[\t\n\r]+/).join(" ");
}

export function print(...lines: string[]): void {
  for (const line of lines) process.stdout.write(`${printable(line)}\n`);
}

export function complain(...lines: string[]): void {
  for (const line of lines) process.stderr.write(`${printable(line)}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}
