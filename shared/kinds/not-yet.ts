/** Ends a pass of the engine, to be run again after a wait. Whoever throws it must stop doing so in time. */
export class NotYet extends Error {
  constructor(why: string) {
    super(`Not an error: ${why}`);
  }
}
