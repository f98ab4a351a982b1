// A Pulumi plugin that fails in the way that TROUBLE names.
import { renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { serveProvider } from "../../local/provider/pulumi/serve.ts";

const { TROUBLE, BACKEND } = process.env;

const ON_CREATE = {
  refuses() {
    throw new Error(
      "creating ECS Service (web): operation error ECS: CreateService, StatusCode: 400, InvalidParameterException",
    );
  },
  dies: () => process.kill(process.pid, "SIGKILL"),
  "kills the engine": () => process.kill(process.ppid, "SIGKILL"),
  "breaks the backend"() {
    renameSync(`${BACKEND}/.pulumi/stacks`, `${BACKEND}/.pulumi/moved`);
    writeFileSync(`${BACKEND}/.pulumi/stacks`, "");
  },
};

if (TROUBLE === "exits") process.exit(1);
if (TROUBLE === "is silent") {
  const server = createServer((socket) => socket.on("error", () => {}));
  server.listen(0, "127.0.0.1", () => console.log(server.address().port));
  process.stdin.on("end", () => process.exit()).resume();
} else {
  await serveProvider({
    version: "1.0.0",
    async configure() {},
    check: async ({ inputs }) => ({
      inputs,
      failures: TROUBLE === "finds a bad input" ? [{ property: "size", reason: "expected size to be at most 0" }] : [],
    }),
    diff: async ({ inputs, outputs }) => ({
      changes: inputs.size === outputs.size ? [] : [{ path: "size", kind: "update", replace: true }],
    }),
    async create({ inputs }) {
      ON_CREATE[TROUBLE]?.();
      return { id: "one", outputs: inputs };
    },
    read: async ({ id, inputs, outputs }) => ({ id, inputs, outputs }),
    update: async ({ inputs }) => inputs,
    async delete() {},
  });
}
