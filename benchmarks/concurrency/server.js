/* global require */
const server = require("node:http").createServer((request, response) => {
  response.writeHead(200, { "Content-Type": "text/plain", "Content-Length": 13 });
  response.end("Hello, world\n");
});
server.listen(0, "127.0.0.1", () => console.error(`listening on port ${server.address().port}`));
