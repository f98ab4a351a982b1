import type * as Api from "@aws-sdk/client-ecs";
import { unionBy } from "es-toolkit";
import { AwsError } from "../../gateway/exchange.ts";
import { refuseIf } from "./requests.ts";
import type { Ecs, Operations } from "./state.ts";

export const tagOperations: Operations = {
  ListTagsForResource: ({ resourceArn }: Api.ListTagsForResourceRequest, ecs) => ({ tags: tagsOf(ecs, resourceArn) }),

  TagResource: ({ resourceArn = "", tags = [] }: Api.TagResourceRequest, ecs) => {
    const merged = unionBy(tags, tagsOf(ecs, resourceArn), ({ key }) => key);
    refuseIf(merged.length > 50, "A resource can have at most 50 tags.");
    ecs.tags.set(resourceArn, merged);
    return {};
  },

  UntagResource: ({ resourceArn = "", tagKeys = [] }: Api.UntagResourceRequest, ecs) => {
    const kept = tagsOf(ecs, resourceArn).filter(({ key = "" }) => !tagKeys.includes(key));
    ecs.tags.set(resourceArn, kept);
    return {};
  },
};

function tagsOf(ecs: Ecs, arn = ""): Api.Tag[] {
  const tags = ecs.tags.get(arn);
  if (!tags) throw new AwsError("InvalidParameterException", "The specified resource could not be found.");
  return tags;
}
