// Loaded into a measured process. It answers a parent's message with its memory, or else writes the peak to descriptor 3.
const peak = () => process.resourceUsage().maxRSS * 1024;

if (process.send) {
  process.on("message", () => {
    globalThis.gc();
    const { heapUsed, external } = process.memoryUsage();
    process.send({ peak: peak(), live: heapUsed + external });
  });
} else process.on("exit", () => require("node:fs").writeSync(3, String(peak())));
