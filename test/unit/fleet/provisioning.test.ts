import { expect, test } from "vitest";
import { loadBalancerHealth } from "../../../shared/kinds/load-balancer/health.ts";
import { networkHealth } from "../../../shared/kinds/network/health.ts";

const after = (seconds) => ({ since: new Date(0), now: new Date(seconds * 1000) });

test.each([
  [{ Code: "active" }, 0, "healthy"],
  [{ Code: "active_impaired" }, 0, "healthy"],
  [{ Code: "provisioning" }, 600, "pending"],
  [{ Code: "failed" }, 0, "failed"],
  [undefined, 59, "pending"],
  [undefined, 60, "failed"],
])("a load balancer that reads %o after %i s is %s", (state, seconds, status) => {
  expect(loadBalancerHealth.judge({ arn: "arn" }, state, after(seconds)).status).toBe(status);
});

const judgeSecond = (second) =>
  networkHealth.judge(
    { natGatewayIds: ["nat-1", "nat-2"] },
    [
      { NatGatewayId: "nat-1", State: "available" },
      { NatGatewayId: "nat-2", ...second },
    ],
    after(0),
  );

test.each([
  [{ State: "available" }, "healthy"],
  [{ State: "pending" }, "pending"],
  [{ State: "deleted" }, "failed"],
  [{ State: "available", NatGatewayId: "nat-other" }, "pending"],
])("a network whose second NAT gateway reads %o is %s", (second, status) => {
  expect(judgeSecond(second).status).toBe(status);
});

test("a failed NAT gateway is reported with AWS's reason", () => {
  expect(judgeSecond({ State: "failed", FailureMessage: "Subnet has no free addresses" })).toEqual({
    status: "failed",
    message: "nat-2 is in the state failed: Subnet has no free addresses",
  });
});
