import { uniq } from "es-toolkit";
import { templateVersionId } from "../../aws/launch-templates.ts";
import { digest } from "../../digest.ts";
import type { External, Path, Siblings } from "../../spec/kind-schema.ts";
import { isLiteral } from "../common/problems.ts";
import { clusterUsing } from "../ecs-cluster/capacity.ts";
import type { Override } from "./mixed-schema.ts";
import type { GroupSpec } from "./schema.ts";
import type { InlineTemplate } from "./template-schema.ts";

/** One place where a group's spec names or defines a launch template. */
export interface TemplateUse {
  path: Path;
  /** The part that an inline template becomes. */
  part: string;
  /** `id` and `name` are those of an existing template. */
  id?: string;
  name?: string;
  version?: string;
  inline: InlineTemplate;
  /** The overrides that launch from it. */
  overrides: Override[];
  /** The override that brings it, if it is not the group's own. */
  owner?: Override;
}

export function isInline(use: TemplateUse): boolean {
  return use.id === undefined && use.name === undefined;
}

/** `$Latest` or `$Default`, where an existing template is named without a version's number. */
export function floatingVersion(use: TemplateUse): string | undefined {
  const { version = "$Default" } = use;
  return !isInline(use) && (version === "$Latest" || version === "$Default") ? version : undefined;
}

export function overridesOf(spec: GroupSpec): Override[] {
  return spec.mixedInstancesPolicy?.launchTemplate?.overrides ?? [];
}

export function selectsByAttributes(spec: GroupSpec): boolean {
  return overridesOf(spec).some((override) => override.instanceRequirements);
}

/** The group's own template first, then those of its overrides. */
export function templateUses(spec: GroupSpec): TemplateUse[] {
  if (spec.launchTemplate) {
    const { id, name, version, ...inline } = spec.launchTemplate;
    return [{ path: ["launchTemplate"], part: "template", id, name, version, inline, overrides: [] }];
  }
  const use = (
    given: Override["launchTemplateSpecification"],
    path: Path,
    rest: Pick<TemplateUse, "part" | "overrides" | "owner">,
  ): TemplateUse[] => {
    if (!given) return [];
    const { launchTemplateId: id, launchTemplateName: name, version, ...inline } = given;
    return [
      {
        path: ["mixedInstancesPolicy", "launchTemplate", ...path, "launchTemplateSpecification"],
        id,
        name,
        version,
        inline,
        ...rest,
      },
    ];
  };
  const overrides = overridesOf(spec);
  return [
    ...use(spec.mixedInstancesPolicy?.launchTemplate?.launchTemplateSpecification, [], {
      part: "template",
      overrides: overrides.filter((override) => !override.launchTemplateSpecification),
    }),
    ...overrides.flatMap((owner, index) =>
      use(owner.launchTemplateSpecification, ["overrides", index], {
        // Not by position, or reordering the overrides would replace their instances.
        part: `template-${owner.instanceType ?? digest(owner.instanceRequirements, 8)}`,
        overrides: [owner],
        owner,
      }),
    ),
  ];
}

/** Graviton families have a `g` after the generation, as in m7g and c7gn, but for the first. */
function isArm({ instanceType = "", instanceRequirements }: Override): boolean {
  const makers = instanceRequirements?.cpuManufacturers;
  return makers ? makers.join() === "amazon-web-services" : /^(a1\.|[a-z]+\d+g)/.test(instanceType);
}

/** The paths of the ECS-optimised images that this template's instance types need. More than one cannot be met. */
export function ecsImages({ inline, overrides }: TemplateUse): string[] {
  const launched = overrides.length > 0 ? overrides : [{ instanceType: inline.instanceType }];
  const folders = uniq(launched.map((each) => (isArm(each) ? "arm64/" : "")));
  return folders.map((folder) => `/aws/service/ecs/optimized-ami/amazon-linux-2023/${folder}recommended/image_id`);
}

/** The Parameter Store entry that holds an inline template's image, unless the spec gives the id itself. */
export function imageParameter(use: TemplateUse): string | undefined {
  const image = use.inline.imageId ?? ecsImages(use)[0];
  return isLiteral(image) && !image.startsWith("ami-") ? image.replace(/^resolve:ssm:/, "") : undefined;
}

function imageParameters(spec: GroupSpec, siblings: Siblings): External[] {
  return templateUses(spec)
    .filter((use) => isInline(use) && (use.inline.imageId || clusterUsing(siblings)))
    .flatMap((use): External[] => {
      const id = imageParameter(use);
      return id ? [{ type: "parameter", id, path: use.inline.imageId ? [...use.path, "imageId"] : use.path }] : [];
    });
}

export function groupExternals(spec: GroupSpec, siblings: Siblings): External[] {
  const versions = templateUses(spec).flatMap((use): External[] => {
    const version = floatingVersion(use);
    return version ? [{ type: "launchTemplate", id: templateVersionId(use, version), path: use.path }] : [];
  });
  return [...imageParameters(spec, siblings), ...versions];
}
