// Tells VS Code how to start `cs344 debug --dap`. The manual is docs/editors.md.
const fs = require("fs");
const path = require("path");
const vscode = require("vscode");

function isProgram(file) {
    try {
        fs.accessSync(file, fs.constants.X_OK);
        return fs.statSync(file).isFile();
    } catch {
        return false;
    }
}

function createDebugAdapterDescriptor(session) {
    const folder = session.workspaceFolder?.uri;
    const cwd = folder?.fsPath;
    const launcher = cwd && path.join(cwd, "cs344");
    const program =
        vscode.workspace.getConfiguration("cs344", folder).get("path") || (isProgram(launcher) ? launcher : "cs344");
    return new vscode.DebugAdapterExecutable(program, ["debug", "--dap"], { cwd });
}

// With no launch.json, F5 brings an empty configuration.
function resolveDebugConfiguration(folder, configuration) {
    return configuration.type
        ? configuration
        : { ...configuration, type: "cs344", request: "launch", name: "cs344: this file", program: "${file}" };
}

exports.activate = (context) => {
    context.subscriptions.push(
        vscode.debug.registerDebugAdapterDescriptorFactory("cs344", { createDebugAdapterDescriptor }),
        vscode.debug.registerDebugConfigurationProvider("cs344", { resolveDebugConfiguration }),
    );
};
