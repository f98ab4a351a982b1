import type { Code } from "./contract/codes.ts";

/** A failure that a user can act on. Its message is one sentence, fit for an event or a terminal. */
export class LandfallError extends Error {
  readonly code: Code;

  constructor(code: Code, message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = "LandfallError";
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error);
}
