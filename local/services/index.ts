import type { Service } from "../gateway/exchange.ts";

/** The AWS services that the gateway plays or corrects. Where two share a name, the earlier one sees a call first. */
export const services: Service[] = [];
