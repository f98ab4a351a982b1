import { DescribeLaunchTemplateVersionsCommand, EC2Client } from "@aws-sdk/client-ec2";
import type { Aws } from "./clients.ts";

/** Names one version of a template, as in `lt-0abc ($Latest)` or `named web ($Default)`. A stored format. */
export function templateVersionId({ id, name }: { id?: string; name?: string }, version: string): string {
  return `${id ?? `named ${name}`} (${version})`;
}

/** The number that the version in a `templateVersionId` stands for now. */
export async function templateVersionNumber(versionId: string, aws: Aws): Promise<string> {
  const [, named, template, version = ""] = /^(named )?(.*) \((.*)\)$/s.exec(versionId) ?? [];
  const call = new DescribeLaunchTemplateVersionsCommand({
    ...(named ? { LaunchTemplateName: template } : { LaunchTemplateId: template }),
    Versions: [version],
  });
  const number = (await aws.client(EC2Client).send(call)).LaunchTemplateVersions?.[0]?.VersionNumber;
  if (number === undefined) throw new Error("the template has no such version");
  return String(number);
}
