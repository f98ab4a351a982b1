/** What to tell a user whose spec would delete or replace these resources. */
export function notAllowed(verb: "delete" | "replace", names: readonly string[], detail = ""): string {
  const list = names.join(", ");
  return `The spec would ${verb} ${detail}${list}; if that is meant, add "allowDestroy: [${list}]" to it`;
}
