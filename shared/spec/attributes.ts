/** The value that the dotted part of a reference, such as `targetGroups.web.arn`, names. */
export function readAttribute(attributes: unknown, attribute: string): unknown {
  return attribute
    .split(".")
    .reduce<unknown>(
      (value, key) =>
        typeof value === "object" && value && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined,
      attributes,
    );
}
