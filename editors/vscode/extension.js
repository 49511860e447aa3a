const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("dino").get("path"), args: ["--lsp"] };
  client = new LanguageClient("dino", "Dino", server, { documentSelector: [{ language: "dino" }] });
  return client.start();
};

exports.deactivate = () => client?.stop();
