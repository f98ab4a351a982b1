// npm run faults -- [--seed N] [--rounds N] [--kind K]... [--concurrency N]
import { parseArgs } from "node:util";
import setUpCloud from "../support/global-setup.ts";

const { values } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    rounds: { type: "string", default: "1" },
    kind: { type: "string", multiple: true },
    concurrency: { type: "string", default: "10" },
  },
});

const tearDown = await setUpCloud();
// The helpers find the cloud as they load.
const { campaign } = await import("./campaign.ts");
const passed = await campaign({
  seed: values.seed,
  rounds: Number(values.rounds),
  kinds: values.kind,
  concurrency: Number(values.concurrency),
});
await tearDown?.();
process.exit(passed ? 0 : 1);
