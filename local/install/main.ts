// Installs Landfall in a local cloud. It is a process of its own, so that Pulumi sees only the cloud's environment.
import { tmpdir } from "node:os";
import { installLandfall } from "../../infra/install.ts";
import { parseInstallSettings } from "../../infra/settings.ts";
import { APPLY_IMAGE, HOME, STAGING } from "../environment.ts";

const installed = await installLandfall({
  settings: parseInstallSettings({
    region: HOME.region,
    settleSeconds: 1,
    notifications: {},
    targets: [
      { prefix: "", passRoles: [`arn:aws:iam::${HOME.account}:role/existing`] },
      { prefix: "staging/", account: STAGING.account, installRoleArn: STAGING.adminRoleArn },
    ],
  }),
  accountId: HOME.account,
  partition: "aws",
  imageUri: APPLY_IMAGE,
  backendUrl: `file://${tmpdir()}`,
  env: process.env,
  onOutput: (text) => process.stdout.write(text),
});
process.send?.(installed, () => process.exit());
