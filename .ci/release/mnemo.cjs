#!/usr/bin/env node
// The npm package's command. Agents' configs name the native program itself, so no hook waits for Node.
const { spawnSync } = require("node:child_process");

/** @returns {string} */
function nativeProgram() {
  const name = `mnemo-agents-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/${process.platform === "win32" ? "mnemo.exe" : "mnemo"}`);
  } catch {
    return fail(`${name} is missing; install mnemo-agents again, with its optional dependencies`);
  }
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

// Ctrl-C reaches the program too, which may have to clean up first.
process.on("SIGINT", () => {});
const { status, error } = spawnSync(nativeProgram(), process.argv.slice(2), { stdio: "inherit" });
if (error) fail(`cannot start mnemo: ${error.message}`);
process.exit(status ?? 130);
