/* global require */
const { Worker } = require("node:worker_threads");
const start = process.hrtime.bigint();
const code = "const w = require('node:worker_threads'); w.parentPort.postMessage(w.workerData + 1);";
new Worker(code, { eval: true, workerData: 1 }).on("message", () => {
  console.log(Number(process.hrtime.bigint() - start) / 1e9);
});
