export const EXIT = { ok: 0, failed: 1, usage: 2 } as const;

/** The command was called wrongly, or lacks a setting. Any other error ends it with the status for failure. */
export class UsageError extends Error {}

export function exitWith(succeeded: boolean): void {
  process.exitCode = succeeded ? EXIT.ok : EXIT.failed;
}
