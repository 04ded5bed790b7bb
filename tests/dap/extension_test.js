// The extension for VS Code: its package, and its code on a stand-in for the editor.
'use strict';

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { test } = require('node:test');
const { CALLS, ROOT, scratchFolder, withClient } = require('./client');

const EXTENSION = path.join(ROOT, 'editors/vscode');

function activate(client) {
  const editor = { commands: {}, console: [], errors: [], typed: '' };
  const vscode = {
    DebugAdapterExecutable: function (command, args) { Object.assign(this, { command, args }); },
    commands: { registerCommand: (name, run) => { editor.commands[name] = run; }, executeCommand() {} },
    debug: {
      registerDebugConfigurationProvider: (_, provider) => Object.assign(editor, provider),
      registerDebugAdapterDescriptorFactory: (_, factory) => Object.assign(editor, factory),
      activeDebugSession: { customRequest: (command, args) => client.ask(command, args) },
      activeDebugConsole: { appendLine: (text) => editor.console.push(text) },
    },
    window: {
      activeTextEditor: { document: { fileName: '/project/a.amber', getText: () => '' }, selection: {} },
      showInputBox: async () => editor.typed,
      showErrorMessage: (text) => editor.errors.push(text),
    },
    workspace: { getConfiguration: () => ({ get: () => 'bin/lanewise' }) },
  };
  const exports = {};
  const load = (name) => (name === 'vscode' ? vscode : require(name));
  require('node:vm').runInThisContext(Module.wrap(fs.readFileSync(path.join(EXTENSION, 'extension.js'), 'utf8')))(exports, load);
  exports.activate({ subscriptions: [] });
  return editor;
}

test('packages with vsce', (context) => {
  const out = path.join(scratchFolder(context), 'lanewise.vsix');
  const vsce = require.resolve('@vscode/vsce/vsce');
  execFileSync(process.execPath, [vsce, 'package', '--out', out], { cwd: EXTENSION, stdio: 'pipe' });
  assert.ok(fs.readFileSync(out).includes('extension/extension.js'));
});

test('debugs the open file with the program that the settings name', () => {
  const editor = activate();
  const folder = { uri: { fsPath: '/project' } };
  const { type, program, cwd } = editor.resolveDebugConfiguration(folder, {});
  assert.deepEqual([type, program, cwd], ['lanewise', '/project/a.amber', '/project']);
  assert.deepEqual({ ...editor.createDebugAdapterDescriptor({ workspaceFolder: folder }) },
    { command: '/project/bin/lanewise', args: ['dap'] });
});

test('has the commands that it declares', withClient(async (client) => {
  const editor = activate(client);
  const { contributes } = require(path.join(EXTENSION, 'package.json'));
  assert.deepEqual(Object.keys(editor.commands), contributes.commands.map(({ command }) => command));
  await client.enter(CALLS);
  editor.typed = '6';
  await Promise.all([client.waitForEvent('stopped'), editor.commands['lanewise.goToInvocation']()]);
  await editor.commands['lanewise.showLanes']({ variable: { evaluateName: 'gl_GlobalInvocationID.x' } });
  assert.match(editor.console[1], /lane {2}2 {2}invocation \(6, 0, 0\) {2}6/);
  editor.typed = 'nothing';
  await editor.commands['lanewise.showLanes']();
  assert.deepEqual(editor.errors, ["'nothing' is not declared"]);
}));
