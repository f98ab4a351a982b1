import { DescribeTaskDefinitionCommand, ECSClient } from "@aws-sdk/client-ecs";
import { unlessMissing } from "../../aws/errors.ts";
import { oneByOne, sighting } from "../common/looks.ts";
import { ecsTagMap } from "../ecs-cluster/fields.ts";

/** A revision cannot be edited. One that was deregistered can start no new service, so it counts as missing. */
export const lookAtRevisions = oneByOne(async (taskDefinition, aws) => {
  const call = aws.client(ECSClient).send(new DescribeTaskDefinitionCommand({ taskDefinition, include: ["TAGS"] }));
  const reply = await unlessMissing(call, "ClientException");
  return reply?.taskDefinition?.status === "ACTIVE" ? sighting({}, [], ecsTagMap(reply.tags)) : undefined;
});
