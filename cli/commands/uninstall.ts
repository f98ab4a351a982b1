import { ECRClient } from "@aws-sdk/client-ecr";
import { checkIdle } from "../../infra/account/checks.ts";
import { explainEngineError, requestFor } from "../../infra/account/engine.ts";
import { type Choice, openSession } from "../../infra/account/session.ts";
import { InstallError } from "../../infra/errors.ts";
import { Repository } from "../../infra/image/repository.ts";
import { uninstallLandfall } from "../../infra/install.ts";
import { isInstalledFrom, layoutOf } from "../../infra/layout.ts";
import { UsageError } from "../exit.ts";
import { type JsonOption, print, printJson } from "../output.ts";
import { showEngineOutput } from "./install.ts";

export interface UninstallOptions extends Choice, JsonOption {
  yes?: boolean;
  unlock?: boolean;
}

export async function uninstall(options: UninstallOptions): Promise<void> {
  const opened = await openSession(options);
  const { aws, accountId, previous, bucket } = opened;
  const where = `${opened.layout.base} in account ${accountId}, region ${opened.layout.region}`;
  if (!previous) throw new InstallError(`There is no install of ${where}.`);
  if (!options.yes) throw new UsageError(`This removes ${where}. Deployed stacks keep running. Add --yes to go on.`);

  // A file only says which install is meant. What is there follows from the settings that installed it.
  const layout = layoutOf(previous, opened.layout.partition, opened.layout.accountId);
  const session = { ...opened, layout };
  if (!options.targetAccount) await checkIdle(session);
  const request = await requestFor(session, { unlock: options.unlock, onOutput: showEngineOutput }, "");
  await uninstallLandfall(request).catch(explainEngineError);
  if (!options.targetAccount) await new Repository(aws.client(ECRClient), layout).remove();

  const kept = [
    ...(options.targetAccount
      ? []
      : [`s3://${layout.specBucket}`, `s3://${layout.stateBucket}`, `alias/${layout.base}`]),
    `s3://${bucket.name}`,
    ...layout.targets
      .filter((target) => isInstalledFrom(layout, accountId, target))
      .map(({ boundary }) => boundary.arn),
  ];
  if (options.json) printJson({ kept });
  else
    print(
      `Removed ${where}. Deployed stacks still run, and a new install carries on with what was kept:`,
      ...kept.map((name) => `  ${name}`),
    );
}
