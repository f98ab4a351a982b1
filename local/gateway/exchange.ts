import type { IncomingHttpHeaders } from "node:http";
import { XMLBuilder, XMLParser } from "fast-xml-parser";
import type { Aws } from "../../shared/aws/clients.ts";

/** An account and a region. Each has its own resources. */
export interface Place {
  account: string;
  region: string;
}

export type Protocol = "json" | "query" | "ec2" | "rest-json" | "rest-xml" | "cbor";

/** One request to an AWS API. */
export interface Call<Params = Record<string, unknown>> extends Place {
  /** The name that requests are signed with, such as `ecs`, `states` or `monitoring`. */
  service: string;
  /** The API operation, such as `UpdateService`, in every protocol. */
  action: string;
  /** ARN of the role that the caller assumed; none for the user's own credentials. */
  role?: string;
  protocol: Protocol;
  /**
   * JSON: the body. REST: path, query and header members under their API names, over a JSON body.
   * Query: nested, with `A.member.1.B` and `A.1.B` as `A[0].B`, and every leaf a string. CBOR: empty.
   */
  params: Params;
  /** What moto receives. To change it, use `withParams` or `withForm`. */
  request: { method: string; url: string; headers: IncomingHttpHeaders; body: Buffer };
}

export type SendToMoto = (request: Call["request"]) => Promise<Reply>;

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** Passes a call on to the remaining services, and at last to moto. */
export type Next = (call: Call<unknown>) => Promise<Reply>;
export type Middleware = (call: Call, next: Next) => Promise<Reply>;

export interface CloudEvent {
  source: string;
  detailType: string;
  detail: object;
  resources?: string[];
}

/** What a service can do besides answering. None of it is recorded or meets a fault. */
export interface Context {
  /** SDK clients that reach moto directly. */
  moto(place: Place): Aws;
  /** SDK clients that see what a user sees: moto behind every service, the calling one included. */
  cloud(place: Place): Aws;
  /** Puts an event on the default bus, as an AWS service does. */
  emit(place: Place, event: CloudEvent): void;
  /** Milliseconds since 1970. */
  now(): number;
}

/** Plays or corrects one AWS service. */
export interface Service {
  /** Receives the calls whose `service` is this. */
  name: string;
  /** Runs once per cloud, so state lives in its closure. */
  start(context: Context): Middleware;
}

/** Thrown by a middleware, it becomes an error reply in the call's protocol. */
export class AwsError extends Error {
  readonly status: number;

  constructor(code: string, message: string, status = 400) {
    super(message);
    this.name = code;
    this.status = status;
  }
}

/** A middleware from one handler per action; other actions pass. A handler may name its own type: `Call<XRequest>`. */
export function byAction(
  handlers: Record<string, (call: Call<never>, next: Next) => Promise<Reply> | Reply>,
): Middleware {
  const table = new Map(Object.entries(handlers));
  return async (call, next) => (table.get(call.action) ?? next)(call as Call<never>, next);
}

/** The same call with another JSON body. */
export function withParams(call: Call<unknown>, params: object): Call {
  return { ...call, params: { ...params }, request: { ...call.request, body: Buffer.from(JSON.stringify(params)) } };
}

export function succeeded({ status }: Reply): boolean {
  return status < 300;
}

/** A Date is written as AWS writes it, in seconds. */
export function jsonReply(body: object, status = 200): Reply {
  const text = JSON.stringify(body, function (this: Record<string, unknown>, key: string, value: unknown): unknown {
    const original = this[key];
    return original instanceof Date ? original.getTime() / 1000 : value;
  });
  return { status, headers: { "content-type": "application/x-amz-json-1.1" }, body: Buffer.from(text) };
}

const xmlParser = new XMLParser({
  ignoreDeclaration: true,
  parseTagValue: false,
  htmlEntities: true,
  isArray: (name) => name === "member" || name === "item",
});
const xmlBuilder = new XMLBuilder();

/**
 * The content of a query reply's `<ActionResult>`, or of any other reply's root element.
 * Leaves are strings, `member` and `item` are always arrays, and an empty element is "".
 */
export function readXml<Result>({ body }: Reply): Result {
  const [name = "", root = {}] = Object.entries<Record<string, unknown>>(xmlParser.parse(body))[0] ?? [];
  return ((root[name.replace(/Response$/, "Result")] ?? root) || {}) as Result;
}

/** The reply to a query or EC2 call. `result` has the shape that `readXml` gives; a Date is written as ISO text. */
export function xmlReply({ action, protocol }: Call<unknown>, result: object = {}): Reply {
  return xmlDocument({ [`${action}Response`]: protocol === "ec2" ? result : { [`${action}Result`]: result } }, 200);
}

/** Changes a successful query or EC2 reply in place, and lets an error through. */
export async function editXml<Result extends object>(
  call: Call<unknown>,
  reply: Reply,
  edit: (result: Result) => unknown,
): Promise<Reply> {
  if (!succeeded(reply)) return reply;
  const result = readXml<Result>(reply);
  await edit(result);
  return xmlReply(call, result);
}

export function errorReply({ protocol }: Call<unknown>, { name, message, status }: AwsError): Reply {
  const error = { Code: name, Message: message };
  if (protocol === "query") return xmlDocument({ ErrorResponse: { Error: error } }, status);
  if (protocol === "ec2") return xmlDocument({ Response: { Errors: { Error: error } } }, status);
  if (protocol === "rest-xml") return xmlDocument({ Error: error }, status);
  const reply = jsonReply({ __type: name, message }, status);
  return { ...reply, headers: { ...reply.headers, "x-amzn-errortype": name } };
}

function xmlDocument(document: object, status: number): Reply {
  const plain = JSON.parse(JSON.stringify(document));
  return { status, headers: { "content-type": "text/xml" }, body: Buffer.from(xmlBuilder.build(plain)) };
}
