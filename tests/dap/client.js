// What the tests of the adapter share: the protocol's own client on `lanewise dap`, and short ways to ask it things.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { DebugClient } = require('@vscode/debugadapter-testsupport');

const ROOT = path.resolve(__dirname, '../..');
const PROGRAM = path.resolve(process.env.LANEWISE ?? path.join(ROOT, 'build/release/bin/lanewise'));
const PATIENCE_MILLISECONDS = 120_000;

const debugged = (name) => path.join(ROOT, 'tests/cli/debugged', name);
const CALLS = {
  program: debugged('calls.comp'),
  args: ['--size', '8', '--out', 'data=-:8', '--set', 'bias=1', '--set', 'doubles=0'],
};

class Client extends DebugClient {
  constructor(folder) {
    super(PROGRAM, 'dap', 'lanewise', { cwd: folder });
    this.defaultTimeout = PATIENCE_MILLISECONDS;
    this.folder = folder;
    this.printed = { stdout: '', stderr: '', console: '' };
    this.on('output', ({ body }) => { this.printed[body.category] += body.output; });
  }

  write(name, text) {
    fs.writeFileSync(path.join(this.folder, name), text);
    return path.join(this.folder, name);
  }

  async ask(command, args) {
    return (await this.send(command, args)).body;
  }

  // Gives the body of the event that follows the request.
  async until(event, command, args) {
    const [{ body }] = await Promise.all([this.waitForEvent(event), this.send(command, args)]);
    return body;
  }

  async move(command, args) {
    this.stopped = await this.until('stopped', command, { threadId: this.stopped?.threadId, ...args });
    return this.stopped;
  }

  async enter(launch) {
    await this.launch({ stopOnEntry: true, ...launch });
    return this.move('configurationDone');
  }

  async breakAt(file, ...breakpoints) {
    return (await this.ask('setBreakpoints', { source: { path: file }, breakpoints })).breakpoints;
  }

  async frames(threadId = this.stopped.threadId) {
    return (await this.ask('stackTrace', { threadId })).stackFrames;
  }

  async place() {
    return (await this.frames()).map(({ name, line }) => `${name}:${line}`).join(' ');
  }

  async evaluate(expression, context = 'watch') {
    return this.ask('evaluate', { expression, context, frameId: (await this.frames())[0].id });
  }

  async value(expression) {
    return (await this.evaluate(expression)).result;
  }

  async children({ variablesReference }, paging) {
    return (await this.ask('variables', { variablesReference, ...paging })).variables;
  }

  async scope(name, frame = 0) {
    const { scopes } = await this.ask('scopes', { frameId: (await this.frames())[frame].id });
    return scopes.find((scope) => scope.name === name);
  }
}

function scratchFolder(context) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'lanewise-')));
  context.after(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

// Each test also shows that the adapter leaves by itself, and with success, on `disconnect`.
function withClient(body) {
  return async (context) => {
    const client = new Client(scratchFolder(context));
    await client.start();
    const exit = new Promise((resolve) => client._adapterProcess.on('exit', resolve));
    const early = exit.then((status) => assert.fail(`the adapter has ended with ${status}`));
    try {
      await Promise.race([body(client).then(() => client.disconnectRequest()), early.catch(delayed)]);
      assert.equal(await exit, 0);
    } finally {
      client.stopAdapter();
    }
  };
}

// The exit may be heard of before the last response is read.
function delayed(error) {
  return new Promise((_, reject) => setTimeout(reject, 5000, error).unref());
}

const texts = (variables) => variables.map(({ type, name, value }) => `${type} ${name} = ${value}`);

module.exports = { CALLS, PROGRAM, ROOT, debugged, scratchFolder, texts, withClient };
