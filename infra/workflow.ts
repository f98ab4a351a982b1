import { StateMachine } from "@pulumi/aws/sfn/stateMachine.js";
import type * as pulumi from "@pulumi/pulumi";
import { allow } from "../functions/common/access.ts";
import { definition } from "../statemachine/definition.ts";
import { addRole } from "./identity.ts";
import type { Layout } from "./layout.ts";
import { trustService } from "./policies/document.ts";

export function addStateMachine(layout: Layout, options: pulumi.CustomResourceOptions): StateMachine {
  const { functionArn } = layout;
  const steps = {
    validate: functionArn("validate"),
    lease: functionArn("lease"),
    apply: functionArn("apply"),
    health: functionArn("health"),
    publish: functionArn("publish"),
  };
  const invoke = allow(["lambda:InvokeFunction"], Object.values(steps));
  const role = addRole(layout.role("workflow"), trustService("states.amazonaws.com"), [invoke], options);
  return new StateMachine(
    "workflow",
    { name: layout.base, roleArn: role.arn, definition: JSON.stringify(definition(steps, layout.partition)) },
    options,
  );
}
