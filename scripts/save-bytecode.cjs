// Runs the built command, then saves the bytecode of every function that ran: node save-bytecode.cjs CLI ARGUMENTS...
const { renameSync, writeFileSync } = require("node:fs");

process.argv.splice(1, 1);
const { cacheFile, script } = require(process.argv[1]);
process.on("exit", () => {
  writeFileSync(`${cacheFile}.${process.pid}`, script.createCachedData());
  renameSync(`${cacheFile}.${process.pid}`, cacheFile);
});
