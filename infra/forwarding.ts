import { EventRule } from "@pulumi/aws/cloudwatch/eventRule.js";
import { EventTarget } from "@pulumi/aws/cloudwatch/eventTarget.js";
import type * as pulumi from "@pulumi/pulumi";
import { allow } from "../functions/common/access.ts";
import { addDeadLetters } from "./dead-letters.ts";
import { addRole } from "./identity.ts";
import { forwarderOf, type Layout, type Place } from "./layout.ts";
import { TARGET_EVENTS } from "./patterns.ts";
import { trustService } from "./policies/document.ts";

/** Sends one place's image and parameter events to Landfall's bus. A rule's queue must be in the rule's region. */
export function addForwarding(
  layout: Layout,
  place: Place,
  busArn: pulumi.Input<string>,
  options: pulumi.CustomResourceOptions,
): void {
  const put = allow(["events:PutEvents"], [layout.busArn]);
  const role = addRole(forwarderOf(layout, place), trustService("events.amazonaws.com"), [put], options);
  const home = `${layout.accountId}-${layout.region}`;
  const deadLetters = addDeadLetters(layout, { name: `${layout.base}-dead-letters-to-${home}`, place }, options);
  for (const [job, pattern] of Object.entries(TARGET_EVENTS)) {
    const logicalName = `${job}-${place.accountId}-${place.region}`;
    const rule = new EventRule(
      logicalName,
      { name: `${layout.base}-${job}-to-${home}`, eventPattern: JSON.stringify(pattern) },
      options,
    );
    new EventTarget(
      logicalName,
      {
        targetId: "landfall",
        rule: rule.name,
        arn: busArn,
        roleArn: role.arn,
        deadLetterConfig: { arn: deadLetters.arn },
      },
      options,
    );
  }
}
