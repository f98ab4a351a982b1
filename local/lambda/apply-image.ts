// No container runs here. An image of the apply function stands for the folder that the real image is built around.
import { readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../shared/digest.ts";

/** Every address that the local cloud can run begins like this. */
export const APPLY_REPOSITORY = "123456789012.dkr.ecr.us-east-1.amazonaws.com/landfall-apply:";

const FOLDER = "dist/functions/apply";
const LINK = "apply-image";

/** As on AWS, other code has another tag, which is what makes an upgrade update the function. */
export function applyImageOf(checkout: string): string {
  // The engine's entry names its chunks after their content.
  const bundles = ["index.mjs", "engine.mjs"].map((file) => readFileSync(join(checkout, FOLDER, file), "utf8"));
  return `${APPLY_REPOSITORY}local-${digest([checkout, bundles], 12)}`;
}

/** Chooses the code that a function gets when it is next given the image. */
export function pushApplyImage(cloudTmp: string, checkout: string): void {
  rmSync(join(cloudTmp, LINK), { force: true });
  symlinkSync(join(checkout, FOLDER), join(cloudTmp, LINK));
}

/** The folder of the last push. */
export function pullApplyImage(cloudTmp: string): string {
  return realpathSync(join(cloudTmp, LINK));
}
