export const MAX_MESSAGE = 2000;

/** One line, of at most `limit` characters. */
export function shorten(text: string, limit = MAX_MESSAGE): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  return line.length <= limit ? line : `${line.slice(0, limit - 1).toWellFormed()}…`;
}

export function sentence(text: string): string {
  return /[.?!…]$/.test(text) ? text : `${text}.`;
}
