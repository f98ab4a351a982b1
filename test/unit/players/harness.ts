import querystring from "node:querystring";
import { Readable } from "node:stream";
import { HOME } from "../../../local/environment.ts";
import { decode, readSignature } from "../../../local/gateway/decode.ts";
import { AwsError, errorReply, xmlReply } from "../../../local/gateway/exchange.ts";
import { connect } from "../../../shared/aws/clients.ts";

/** SDK clients whose requests go to `answer` instead of a socket. */
function clientsFor(answer) {
  const handle = async (request) => {
    const { status, headers, body } = await answer(request);
    return { response: { statusCode: status, headers, body: Readable.from([body]) } };
  };
  const credentials = { accessKeyId: "test", secretAccessKey: "test" };
  return connect({ region: HOME.region, credentials, maxAttempts: 1, requestHandler: { handle } });
}

/** Runs services with no moto behind them, on a clock that only `pass` moves. */
export function play(...services) {
  let now = Date.UTC(2030, 0, 1);
  const context = { now: () => now, cloud: () => aws };
  const middlewares = services.map(({ name, start }) => ({ name, middleware: start(context) }));
  const aws = clientsFor(async ({ method, path, query, headers, body }) => {
    const request = {
      method,
      url: [path, querystring.stringify(query)].filter(Boolean).join("?"),
      headers,
      body: Buffer.from(typeof body === "string" ? body : new Uint8Array(body ?? [])),
    };
    const { service } = readSignature(request);
    const call = { ...HOME, service, request, ...decode(service, request) };
    const chain = middlewares
      .filter(({ name }) => name === service)
      .reduceRight(
        (next, { middleware }) =>
          (passed) =>
            middleware(passed, next),
        (passed) => xmlReply(passed),
      );
    try {
      return await chain(call);
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      return errorReply(call, error);
    }
  });
  return { aws, now: () => new Date(now), pass: (milliseconds) => (now += milliseconds) };
}
