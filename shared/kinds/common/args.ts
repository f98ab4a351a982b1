import * as z from "zod";

type Fields<Args, LeftOut extends keyof Args, Own extends string> = {
  [Key in Exclude<keyof Args, LeftOut | Own>]: z.ZodType<Args[Key]>;
} & Record<Own, z.ZodType>;

/**
 * Makes a strict object whose fields are exactly those of a Pulumi `Args` type, each with a value that Pulumi accepts.
 * The compiler then reports a field that is missing, misspelt, or new in a later release of the provider.
 *
 * `LeftOut` lists the fields of `Args` that a spec cannot set. `Own` lists the fields that Landfall adds, or gives
 * another shape: `objectFor<GroupArgs, "region", "launchTemplate">()({ minSize: z.int(), … })`.
 */
export function objectFor<Args, LeftOut extends keyof Args = never, Own extends string = never>(): <
  Shape extends Fields<Args, LeftOut, Own> & z.ZodRawShape,
>(
  shape: Shape & Record<Exclude<keyof Shape, keyof Fields<Args, LeftOut, Own>>, never>,
) => z.ZodObject<Shape, z.core.$strict> {
  return (shape) => z.strictObject(shape as never);
}
