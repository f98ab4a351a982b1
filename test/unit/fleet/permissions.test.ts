import { expect, test } from "vitest";
import { layoutOf } from "../../../infra/layout.ts";
import { documentOf, pack } from "../../../infra/policies/document.ts";
import { deployDenials, deployStatements } from "../../../infra/policies/target-roles.ts";
import { parseInstallSettings } from "../../../infra/settings.ts";
import { decide } from "../../iam/simulate.ts";

const ACCOUNT = "111111111111";
const [target] = layoutOf(parseInstallSettings({ region: "eu-west-1" }), "aws", ACCOUNT).targets;
const deployer = {
  arn: target.deployRole.arn,
  policies: [deployDenials("aws"), ...pack(deployStatements("aws", target))].map((statements) =>
    JSON.parse(documentOf(statements)),
  ),
};
const regional = (service: string, resource: string) => `arn:aws:${service}:eu-west-1:${ACCOUNT}:${resource}`;
const iam = (resource: string) => `arn:aws:iam::${ACCOUNT}:${resource}`;
const EDITS = ["iam:UpdateRole", "iam:UpdateRoleDescription"];
const refused = (actions: string[], resource: string) =>
  actions.filter((action) => decide(deployer, { action, resource }) !== "Allowed");

// The local cloud never makes these calls, so the recorded calls of the end-to-end tests cannot show that they are allowed.
test.each([
  [
    "attach and detach a VPC Lattice target group",
    ["vpc-lattice:RegisterTargets", "vpc-lattice:DeregisterTargets"],
    regional("vpc-lattice", "targetgroup/tg-1"),
  ],
  ["use a template whose image is a parameter", ["ssm:GetParameters"], regional("ssm", "parameter/images/web")],
  [
    "clear GuardDuty's endpoint from a network",
    ["ec2:ModifyVpcEndpoint", "ec2:DeleteVpcEndpoints"],
    regional("ec2", "vpc-endpoint/vpce-1"),
  ],
  [
    "remove an interface that was left behind",
    ["ec2:DetachNetworkInterface", "ec2:DeleteNetworkInterface"],
    regional("ec2", "network-interface/eni-1"),
  ],
  ["undo an edit of a role that a spec made", EDITS, iam(`role${target.rolePath}web`)],
  [
    "undo an edit of a cluster's OIDC provider",
    ["iam:AddClientIDToOpenIDConnectProvider", "iam:RemoveClientIDFromOpenIDConnectProvider"],
    iam("oidc-provider/oidc.eks.eu-west-1.amazonaws.com/id/1"),
  ],
])("the deploy role may %s", (_title, actions, resource) => {
  expect(refused(actions, resource)).toEqual([]);
});

test("it may not edit a role that no spec made", () => {
  expect(refused(EDITS, iam("role/admin"))).toEqual(EDITS);
});
