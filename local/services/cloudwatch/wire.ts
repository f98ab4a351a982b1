import { cbor, dateToTag } from "@smithy/core/cbor";
import { cloneDeepWith } from "es-toolkit";
import { AwsError, type Call, jsonReply, type Middleware, type Reply, xmlReply } from "../../gateway/exchange.ts";
import { withMembers } from "../query-lists.ts";

/**
 * CloudWatch speaks three protocols: JSON to the JavaScript SDK, CBOR to the Terraform provider, and query to older
 * `aws` commands. This lets plain functions answer all three.
 */
export function inAnyProtocol(operations: Record<string, (call: Call<never>) => object>): Middleware {
  const table = new Map(Object.entries(operations));
  return async (call, next) => {
    const operation = table.get(call.action);
    if (!operation) return next(call);
    if (call.protocol === "json") return jsonReply(operation(call as Call<never>));
    if (call.protocol === "query") return xmlReply(call, withMembers(operation(call as Call<never>)) as object);
    try {
      const params = call.request.body.length > 0 ? cbor.deserialize(call.request.body) : {};
      return cborReply(operation({ ...call, params } as Call<never>), 200);
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      return cborReply({ __type: error.name, message: error.message }, error.status);
    }
  };
}

function cborReply(body: object, status: number): Reply {
  const tagged = cloneDeepWith(body, (value) => (value instanceof Date ? dateToTag(value) : undefined));
  const headers = { "smithy-protocol": "rpc-v2-cbor", "content-type": "application/cbor" };
  return { status, headers, body: Buffer.from(cbor.serialize(tagged)) };
}
