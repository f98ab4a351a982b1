import * as z from "zod";

/** What the deployments since the last good one have done to a service's count or to one of a group's sizes. */
export const countMove = z.object({ version: z.literal(1), from: z.number(), to: z.number() });
