// Runs a development command (the tests, the linter) with the project's own Node and packages on PATH.
import { delimiter, join } from "node:path";
import { root, run, setUp } from "./setup.mjs";

const [command = "", ...args] = process.argv.slice(2);
const { env } = setUp({ tools: true });

run(command, args, { ...env, PATH: [join(root, "node_modules/.bin"), env.PATH].join(delimiter) });
