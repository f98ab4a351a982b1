import { randomUUID } from "node:crypto";
import { planResult } from "../../shared/contract/plan.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import { exitWith } from "../exit.ts";
import { findingLines } from "../findings.ts";
import { waitFor } from "../follow.ts";
import { Installation } from "../installation.ts";
import { complain, type JsonOption, print, printJson } from "../output.ts";
import { type Plan, planAsMarkdown, planAsText } from "../plan-report.ts";
import { startProgress } from "../progress.ts";
import { type CheckedFile, checkFile, rejection } from "../spec-file.ts";
import { extensionOf, stackOfFile } from "../stack-name.ts";
import { introduce } from "../stacks.ts";
import { upload } from "../upload.ts";

interface PlanOptions extends JsonOption {
  stack?: string;
  set?: Record<string, string>;
  markdown?: boolean;
}

async function compute(installation: Installation, stack: string, checked: CheckedFile): Promise<Plan> {
  complain(...findingLines(checked.file, checked));
  installation.settings("specBucket", "stateBucket", "stateMachineArn");
  await introduce(installation, stack);
  const planId = randomUUID();
  const ticket = await upload(
    installation,
    async () => `plans/${stack}/${planId}${extensionOf(checked.file)}`,
    checked.bytes,
  );
  using progress = startProgress(process.stderr);
  progress.show([`Planning ${stack}.`]);
  return await waitFor(installation, ticket, () => installation.store.read(stateKeys.plan(stack, planId), planResult));
}

export async function plan(file: string, options: PlanOptions, installation = new Installation()): Promise<void> {
  const stack = options.stack ?? stackOfFile(file);
  const checked = await checkFile(file, { stack, set: options.set });
  const result = checked.valid
    ? await compute(installation, stack, checked)
    : { ...rejection(stack, checked), steps: [] };
  if (options.json) printJson(result);
  else print(...(options.markdown ? planAsMarkdown : planAsText)(result, file));
  exitWith(result.status === "PLANNED");
}
