import { gunzipSync } from "node:zlib";
import { set } from "es-toolkit/compat";
import type { Call } from "./exchange.ts";
import { routeRest } from "./rest-routes.ts";

type Request = Call["request"];
type Operation = Pick<Call, "protocol" | "action" | "params">;

export interface Signature {
  accessKey: string;
  region: string;
  service: string;
}

/** Who signed a request, and for what. The signature itself is not checked. */
export function readSignature({ headers, url }: Request): Signature | undefined {
  const credential =
    /Credential=([^,\s]+)/.exec(headers.authorization ?? "")?.[1] ??
    new URLSearchParams(url.split("?")[1]).get("X-Amz-Credential");
  const [accessKey, , region, service] = credential?.split("/") ?? [];
  return accessKey && region && service && /^[\w-]+$/.test(service) ? { accessKey, region, service } : undefined;
}

export function decode(service: string, request: Request): Operation {
  const { headers, url } = request;
  const text = (): string =>
    (headers["content-encoding"] === "gzip" ? gunzipSync(request.body) : request.body).toString();
  const target = headers["x-amz-target"];
  if (typeof target === "string") {
    return { protocol: "json", action: target.split(".").at(-1) ?? "", params: JSON.parse(text() || "{}") };
  }
  if (headers["smithy-protocol"]) return { protocol: "cbor", action: url.split("/").at(-1) ?? "", params: {} };
  if (service !== "s3" && url === "/" && headers["content-type"]?.includes("form-urlencoded")) {
    const { Action = "", Version: _, ...fields } = Object.fromEntries(new URLSearchParams(text()));
    return { protocol: service === "ec2" ? "ec2" : "query", action: Action, params: nest(fields) };
  }
  const operation = routeRest(service, request);
  // A function's payload is the caller's own, not members of the operation.
  if (operation.protocol !== "rest-json" || operation.action === "Invoke") return operation;
  return { ...operation, params: { ...JSON.parse(text() || "{}"), ...operation.params } };
}

function nest(fields: Record<string, string>): Record<string, unknown> {
  const params = {};
  for (const [name, value] of Object.entries(fields)) {
    const steps = name.replace(/\.member(?=\.\d)/g, "").split(".");
    set(
      params,
      steps.map((step) => (/^\d+$/.test(step) ? Number(step) - 1 : step)),
      value,
    );
  }
  return params;
}
