import { lambda } from "../common/lambda.ts";
import { type SweepEvent, sweep } from "./sweep.ts";

export const handler = lambda("sweep", (event: SweepEvent, services) => sweep(event, services));
