import { createHash } from "node:crypto";
import { Role } from "@pulumi/aws/iam/role.js";
import { RolePolicyAttachment } from "@pulumi/aws/iam/rolePolicyAttachment.js";
import type { ClusterArgs } from "@pulumi/eks";
import * as pulumi from "@pulumi/pulumi";
import { Component } from "./component.ts";

interface Request {
  service: string;
  policies: string[];
  tags: ClusterArgs["tags"];
}

/** The ARN of a new role, once its policies are attached. */
export function serviceRole(
  name: string,
  { service, policies, tags }: Request,
  parent: pulumi.Resource,
): pulumi.Output<string> {
  const trust = { Effect: "Allow", Principal: { Service: service }, Action: ["sts:AssumeRole", "sts:TagSession"] };
  const assumeRolePolicy = JSON.stringify({ Version: "2012-10-17", Statement: [trust] });
  return new Component("eks:index:ServiceRole", name, { parent }, (parent) => {
    const role = new Role(`${name}-role`, { assumeRolePolicy, tags }, { parent });
    const attachments = policies.map((policy) => {
      const policyArn = `arn:aws:iam::aws:policy/${policy}`;
      const hash = createHash("sha1").update(policyArn).digest("hex").slice(0, 8);
      // As in the real plugin, the role goes to the transforms as a reference to a resource, not as a name.
      return new RolePolicyAttachment(`${name}-${hash}`, { role, policyArn }, { parent });
    });
    return { arn: pulumi.all(attachments.map(({ urn }) => urn)).apply(() => role.arn) };
  }).outputs.arn;
}
