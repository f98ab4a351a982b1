import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { escapeRegExp, maxBy, memoize } from "es-toolkit";
import { toolPath } from "../tools.ts";
import type { Call, Protocol } from "./exchange.ts";

interface Member {
  location?: string;
  locationName?: string;
}

/** The part of botocore's description of a service that says where an operation lives. */
interface Model {
  metadata: { protocol: Protocol };
  operations: Record<
    string,
    { deprecated?: boolean; http: { method: string; requestUri: string }; input?: { shape: string } }
  >;
  shapes: Record<string, { required?: string[]; members?: Record<string, Member> }>;
}

interface Route {
  action: string;
  method: string;
  path: RegExp;
  /** Query parameters that must be there, as in `?versioning`. */
  flags: string[];
  members: [string, Member][];
  /** Members that must be in the query or the headers. */
  required: string[];
  literalLength: number;
}

const routesOf = memoize((service: string): { protocol: Protocol; routes: Route[] } => {
  const folder = toolPath("lib/python3.13/site-packages/botocore/data", service);
  const version = readdirSync(folder).sort().at(-1) ?? "";
  const { metadata, operations, shapes }: Model = JSON.parse(
    readFileSync(join(folder, version, "service-2.json"), "utf8"),
  );
  const current = Object.entries(operations).filter(([, { deprecated }]) => !deprecated);
  const routes = current.map(([action, { http, input }]): Route => {
    const [path = "", query] = http.requestUri.split("?");
    const { members = {}, required = [] } = shapes[input?.shape ?? ""] ?? {};
    const pattern = escapeRegExp(path.replace(/\/$/, "")).replace(
      /\\\{(\w+)(\\\+)?\\\}/g,
      (_, name: string, greedy?: string) => `(?<${name}>${greedy ? "." : "[^/]"}+)`,
    );
    return {
      action,
      method: http.method,
      path: new RegExp(`^${pattern}/?$`),
      flags: [...new URLSearchParams(query).keys()],
      members: Object.entries(members),
      required: required.filter((name) => ["querystring", "header"].includes(members[name]?.location ?? "")),
      literalLength: path.replace(/\{.*?\}/g, "").length,
    };
  });
  return { protocol: metadata.protocol, routes };
});

/** Finds the operation that a REST request asks for, and the members that its address and headers carry. */
export function routeRest(service: string, request: Call["request"]): Pick<Call, "protocol" | "action" | "params"> {
  // Not `new URL`, which would resolve the dots in an object's key.
  const [path = "", search] = request.url.split("?");
  const query = new URLSearchParams(search);
  const { protocol, routes } = routesOf(service === "s3" && path.startsWith("/v20180820/") ? "s3control" : service);

  const matches = routes.flatMap((route) => {
    const match =
      route.method === request.method && route.flags.every((flag) => query.has(flag)) && route.path.exec(path);
    if (!match) return [];
    const params: Record<string, unknown> = {};
    for (const [name, { location, locationName = name }] of route.members) {
      const label = match.groups?.[locationName];
      const header = request.headers[locationName.toLowerCase()];
      if (location === "uri" && label) params[name] = decodeURIComponent(label);
      if (location === "header" && header) params[name] = header;
      if (location === "querystring" && query.has(locationName)) {
        const values = query.getAll(locationName);
        params[name] = values.length > 1 ? values : values[0];
      }
    }
    return route.required.every((name) => name in params) ? [{ route, params }] : [];
  });
  const best = maxBy(matches, ({ route }) => route.literalLength + route.flags.length + route.required.length);
  return { protocol, action: best?.route.action ?? `${request.method} ${path}`, params: best?.params ?? {} };
}
