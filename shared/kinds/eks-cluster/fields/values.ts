import * as z from "zod";

/** The key of a node group. It becomes part of names and of references. */
export const groupKey = z
  .string()
  .regex(
    /^[A-Za-z][A-Za-z0-9_-]{0,39}$/,
    "Use up to 40 letters, digits, hyphens and underscores, and begin with a letter.",
  );

export const kubernetesVersion = z.string().regex(/^1\.\d{2}$/, 'Give a major and minor version, such as "1.33".');

export const addonVersion = z.string().regex(/^v\d+\.\d+\S*$/, 'Give an add-on version, such as "v1.19.2-eksbuild.1".');

export const roleArn = z
  .string()
  .regex(/^arn:aws[a-z-]*:iam::\d{12}:role\/\S+$/, "Give a role's ARN, such as arn:aws:iam::123456789012:role/nodes.");

export const subnetIds = z
  .array(z.string().regex(/^subnet-[0-9a-f]+$/, "Give a subnet's id, such as subnet-0a1b2c3d."))
  .min(1);

export const securityGroupId = z.string().regex(/^sg-[0-9a-f]+$/, "Give a security group's id, such as sg-0a1b2c3d.");

export const instanceType = z
  .string()
  .regex(/^[a-z][a-z0-9-]*\.[a-z0-9-]+$/, "Give an instance type, such as m7i.large.");

export const amiId = z.string().regex(/^ami-[0-9a-f]+$/, "Give an image's id, such as ami-0a1b2c3d.");

// The plugin writes labels and taints into a boot script without quoting them, so only Kubernetes' own syntax passes.
const LABEL_TEXT = "[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?";
const LABEL_RULE = "at most 63 letters, digits, dots, hyphens and underscores, with a letter or digit at each end";

export const labelKey = z
  .string()
  .regex(
    new RegExp(`^([a-z0-9][a-z0-9.-]{0,252}/)?${LABEL_TEXT}$`),
    `After an optional "domain/", a key has ${LABEL_RULE}.`,
  );

export const labelValue = z.string().regex(new RegExp(`^(${LABEL_TEXT})?$`), `A value has ${LABEL_RULE}.`);

export const labels = z.record(labelKey, labelValue);

/** Settings whose shape belongs to another program. They are passed on as written. */
export const freeForm = z.record(z.string(), z.unknown());
