import * as z from "zod";

const usable = z.string().refine((text) => !text.startsWith("internal-"), 'cannot begin with "internal-"');

/** The naming fields that a load balancer and a target group share. */
export const naming = {
  name: usable
    .max(32)
    .regex(/^[a-z\d]([a-z\d-]*[a-z\d])?$/i, "may hold only letters, digits and hyphens, with no hyphen at either end")
    .optional()
    .describe("Its name, used as it is, so a replacement deletes the old one first. Left out, Landfall makes one."),
  namePrefix: usable
    .max(20)
    .regex(/^[a-z\d][a-z\d-]*$/i, "may hold only letters, digits and hyphens, and cannot begin with a hyphen")
    .optional()
    .describe("The start of the name that Landfall makes."),
};
