import { type Service, xmlReply } from "../../gateway/exchange.ts";
import { withMembers } from "../query-lists.ts";
import { groupOperations } from "./groups.ts";
import { instanceOperations } from "./instances.ts";
import { refreshOperations } from "./refresh-calls.ts";
import { settingOperations } from "./settings.ts";
import { groupsAt, refuse } from "./state.ts";
import { trafficOperations } from "./traffic.ts";

const operations = new Map(
  Object.entries({
    ...groupOperations,
    ...instanceOperations,
    ...refreshOperations,
    ...settingOperations,
    ...trafficOperations,
  }),
);

/** moto stores these. Nothing acts on a policy or a scheduled action. */
const LEFT_TO_MOTO = /LaunchConfiguration|^(PutScaling|Describe|Delete)Polic|Scheduled/;

/** Groups are played here: moto has no activities, refreshes or weights, and drops many settings. */
export const autoScaling: Service = {
  name: "autoscaling",
  start: (context) => async (call, next) => {
    if (LEFT_TO_MOTO.test(call.action)) return next(call);
    const operation =
      operations.get(call.action) ?? refuse(`The local cloud does not play ${call.action}.`, "InvalidAction");
    const { account, region } = call;
    const result = await operation(call.params as never, { account, region, context, groups: groupsAt(context, call) });
    return xmlReply(call, withMembers(result ?? {}) as object);
  },
};
