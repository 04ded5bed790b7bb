// Starts `lanewise dap`, and puts two of its console's commands on the menus.
'use strict';

const path = require('node:path');
const vscode = require('vscode');

// With no launch.json, F5 debugs the file in the editor.
function resolveDebugConfiguration(folder, configuration) {
  const file = vscode.window.activeTextEditor?.document.fileName;
  if (!configuration.type && file) {
    configuration = { ...configuration, type: 'lanewise', request: 'launch', name: path.basename(file), program: file,
      stopOnEntry: true };
  }
  return { cwd: folder?.uri.fsPath ?? (file && path.dirname(file)), ...configuration };
}

function createDebugAdapterDescriptor(session) {
  const folder = session.workspaceFolder?.uri;
  const program = vscode.workspace.getConfiguration('lanewise', folder).get('path');
  const isName = path.basename(program) === program;
  return new vscode.DebugAdapterExecutable(isName ? program : path.resolve(folder?.fsPath ?? '', program), ['dap']);
}

async function runInConsole(expression) {
  // Before version 1.90, VS Code does not say which frame is selected. The adapter then takes the one that stopped.
  const frameId = vscode.debug.activeStackItem?.frameId;
  try {
    const reply = await vscode.debug.activeDebugSession.customRequest('evaluate', { expression, frameId, context: 'repl' });
    vscode.debug.activeDebugConsole.appendLine(`${expression}\n${reply.result}`);
    await vscode.commands.executeCommand('workbench.panel.repl.view.focus');
  } catch (error) {
    vscode.window.showErrorMessage(error.message);
  }
}

function textAtCursor() {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return undefined;
  const { document, selection } = editor;
  const range = selection.isEmpty ? document.getWordRangeAtPosition(selection.active) : selection;
  return range && document.getText(range);
}

async function showLanes(clicked) {
  const expression = clicked?.variable?.evaluateName ??
    await vscode.window.showInputBox({ prompt: 'An expression to show in each lane', value: textAtCursor() });
  if (expression) await runInConsole(`lanes ${expression}`);
}

async function goToInvocation() {
  const answer = await vscode.window.showInputBox({ prompt: 'X,Y,Z, or "pixel X,Y", "vertex N" or "any"' });
  if (answer) await runInConsole(/^(invocation|pixel|vertex) /.test(answer) ? answer : `invocation ${answer}`);
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.debug.registerDebugConfigurationProvider('lanewise', { resolveDebugConfiguration }),
    vscode.debug.registerDebugAdapterDescriptorFactory('lanewise', { createDebugAdapterDescriptor }),
    vscode.commands.registerCommand('lanewise.showLanes', showLanes),
    vscode.commands.registerCommand('lanewise.goToInvocation', goToInvocation));
};
