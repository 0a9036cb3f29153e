// Starts `strusky lsp` for .ss files.
const os = require("node:os");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = async (context) => {
  const [command, ...args] = vscode.workspace.getConfiguration("strusky").get("command");
  const fileEvents = vscode.workspace.createFileSystemWatcher("**/{*.ss,*.ss.lock,config.toml}");
  context.subscriptions.push(fileEvents);
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "strusky" }));
  // Not started in the workspace: Windows would look for the command there first, and Python for its modules.
  const server = { command, args, options: { cwd: os.homedir() } };
  client = new LanguageClient("strusky", "Strusky", server, { documentSelector, synchronize: { fileEvents } });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(
      `Cannot start "${[command, ...args].join(" ")}". Install Strusky with its lsp extra, or put its full path in the setting strusky.command.`,
    );
  }
};

exports.deactivate = () => (client?.isRunning() ? client.stop() : undefined);
