import type { Path } from "./kind-schema.ts";
import { formatPath } from "./wording.ts";

/**
 * A file's `digests` go by an image's place in the spec, and by its tag. So they hold where another environment takes
 * the image from another registry or repository, and not where it asks for another version.
 */
export function placeOfImage([, ...withinResources]: Path): string {
  return formatPath(withinResources);
}

/** Undefined for an image that is named by its digest. */
export function tagOf(image: string): string | undefined {
  return image.includes("@") ? undefined : (/:([^:/]+)$/.exec(image)?.[1] ?? "latest");
}
