const MACROS = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

const FIELDS = [
  { name: "minute", min: 0, max: 59, words: [] },
  { name: "hour", min: 0, max: 23, words: [] },
  { name: "day of the month", min: 1, max: 31, words: [] },
  { name: "month", min: 1, max: 12, words: "jan feb mar apr may jun jul aug sep oct nov dec".split(" ") },
  { name: "day of the week", min: 0, max: 6, words: "sun mon tue wed thu fri sat".split(" ") },
];

function fits(term: string, { min, max, words }: (typeof FIELDS)[number]): boolean {
  const [matched, from, to = from] = term.toLowerCase().match(/^(?:[*?]|(\w+)(?:-(\w+))?)(?:\/[1-9]\d*)?$/) ?? [];
  if (from === undefined || to === undefined) return matched !== undefined;
  const numberOf = (text: string): number =>
    /^\d+$/.test(text) ? Number(text) : min + (words as string[]).indexOf(text);
  return min <= numberOf(from) && numberOf(from) <= numberOf(to) && numberOf(to) <= max;
}

/** What is wrong with a schedule in the cron dialect of Kubernetes, if anything. */
export function cronFault(schedule: string): string | undefined {
  if (MACROS.includes(schedule)) return undefined;
  const parts = schedule.trim().split(/\s+/);
  if (parts.length !== FIELDS.length)
    return `Give five cron fields, such as "0 9 * * mon-fri", or one of ${MACROS.join(", ")}.`;
  const wrong = FIELDS.find((field, index) => !parts[index]?.split(",").every((term) => fits(term, field)));
  return wrong && `The ${wrong.name} must be *, or values and rising ranges from ${wrong.min} to ${wrong.max}.`;
}
