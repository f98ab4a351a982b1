import { lambda } from "../../shared/lambda/handler.ts";
import { type SweepEvent, sweep } from "./sweep.ts";

export const handler = lambda("sweep", (event: SweepEvent, services) => sweep(event, services));
