import * as pulumi from "@pulumi/pulumi";
import { uniqBy } from "es-toolkit";
import { GROUP } from "../../auto-scaling-group/look-ups.ts";
import { inputsAt } from "../../inputs-at.ts";
import type { NameOptions, Scope } from "../../scope.ts";
import { EKS_TYPES } from "../look-ups.ts";

// What the plugin has no argument for is set on its children, as they are registered.

type Props = Record<string, unknown>;

/** Changes the children of one type, and with `name` only the one of that logical name. */
function editChildren(type: string, edit: (props: Props) => Props, name?: string): pulumi.ResourceTransform {
  return (child) =>
    child.type === type && (name ?? child.name) === child.name
      ? { props: { ...child.props, ...edit(child.props) }, opts: child.opts }
      : undefined;
}

export function tagChildren(type: string, tags: Record<string, string>, name?: string): pulumi.ResourceTransform {
  return editChildren(
    type,
    (props) => ({
      tags: pulumi.output((props.tags ?? {}) as Record<string, string>).apply((own) => ({ ...tags, ...own })),
    }),
    name,
  );
}

/** Names a child that has no name as one of the scope's own parts, and not after the plugin's logical name. */
export function nameChildren(scope: Scope, type: string, options: NameOptions): pulumi.ResourceTransform {
  const naming = EKS_TYPES[type]?.naming;
  if (!naming) throw new Error(`${type} has no name.`);
  const { field, replacedBy } = naming;
  return editChildren(type, (props) => ({
    [field]:
      props[field] ??
      pulumi
        .output({ inputs: inputsAt(props, replacedBy) })
        .apply(({ inputs }) => scope.physicalName(type, inputs, options)),
  }));
}

/** Step Functions waits for capacity. The plugin also appends a Name tag, even where the spec has given one. */
export const withoutCapacityWait = editChildren(GROUP, (props) => ({
  waitForCapacityTimeout: "0",
  tags: pulumi.output(props.tags as { key: string }[]).apply((tags) => uniqBy(tags, ({ key }) => key)),
}));

/** EKS matches a role in `aws-auth` only by an ARN without its path, and every role that Landfall makes has a path. */
export const withoutRolePaths = editChildren("kubernetes:core/v1:ConfigMap", (props) => ({
  data: pulumi.output(props.data as { mapRoles: string }).apply((data) => ({
    ...data,
    mapRoles: data.mapRoles.replaceAll(/(arn:[\w-]+:iam::\d+:role\/)\S*\//g, "$1"),
  })),
}));

/** These run before the scope's own transform, which names and tags each child. */
export function withTransforms(
  options: pulumi.ComponentResourceOptions,
  own: pulumi.ResourceTransform[],
): pulumi.ComponentResourceOptions {
  return { ...options, transforms: [...own, ...(options.transforms ?? [])] };
}
