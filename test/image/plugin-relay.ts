import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

/**
 * The adapter lives in the checkout, which another user may not be able to read. So the plugin in the staged image is
 * a script that has this process start the adapter, with the script's own arguments and AWS variables.
 */
export async function pluginRelay(plugin: string, env: Record<string, string>) {
  const server = createServer((socket) => {
    socket.on("error", () => socket.destroy());
    socket.once("data", (data) => {
      const { args, variables } = JSON.parse(data.toString());
      const own = Object.entries<string>(variables).filter(([name]) => name.startsWith("AWS_"));
      const child = spawn(plugin, args, {
        env: { ...env, ...Object.fromEntries(own) },
        stdio: ["pipe", "pipe", "inherit"],
      });
      child.stdout.pipe(socket);
      // The adapter ends with its standard input, as the script does with its own.
      socket.on("close", () => child.stdin.end());
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const script = `#!/usr/bin/env node
const socket = require("node:net").connect(${(server.address() as AddressInfo).port}, "127.0.0.1");
socket.write(JSON.stringify({ args: process.argv.slice(2), variables: process.env }));
socket.pipe(process.stdout);
process.stdin.on("end", () => process.exit()).resume();
`;
  return { script, [Symbol.dispose]: () => void server.close() };
}
