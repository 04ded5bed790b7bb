// Starting, ending and interrupting the adapter, and what it makes of bad messages.
'use strict';

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const { test } = require('node:test');
const { pathToFileURL } = require('node:url');
const { CALLS, PROGRAM, debugged, withClient } = require('./client');

const OUTPUT = '3721\n31\n625\n7\n42025\n151\n14641\n79\n';
const endless = (client, loop = 'while (v[0] != 1u) v[1] += 2u;') => ({
  program: client.write('s.comp',
    `#version 450\nlayout(binding = 0) buffer B { uint v[]; };\nvoid main() {\nv[1] = 0u;\n${loop}\n}\n`),
  args: ['--groups', '1', '--out', 'v=-:2'],
});

test('runs to the end', withClient(async (client) => {
  const [exited] = await Promise.all([client.waitForEvent('exited'), client.waitForEvent('terminated'),
    client.configurationSequence(), client.launch(CALLS)]);
  assert.equal(exited.body.exitCode, 0);
  assert.equal(client.printed.stdout, OUTPUT);
  assert.deepEqual(await client.ask('threads'), { threads: [] });
}));

test('stops on entry', withClient((client) => Promise.all([
  client.configurationSequence(), client.launch({ ...CALLS, stopOnEntry: true }),
  client.assertStoppedLocation('entry', { path: CALLS.program, line: 25 })])));

test('hits a breakpoint in the chosen invocation', withClient(async (client) => {
  await client.hitBreakpoint({ ...CALLS, invocation: [7, 0, 0] }, { path: CALLS.program, line: 32 });
  assert.equal((await client.ask('evaluate', { expression: 'id' })).result, '7');
}));

test('keeps breakpoints that come before the launch', withClient(async (client) => {
  await client.until('initialized', 'initialize', { adapterID: 'lanewise' });
  const [pending] = await client.breakAt(CALLS.program, { line: 13 });
  assert.deepEqual([pending.verified, pending.reason], [false, 'pending']);
  const { breakpoint } = await client.until('breakpoint', 'launch', CALLS);
  assert.deepEqual([breakpoint.id, breakpoint.verified, breakpoint.line], [pending.id, true, 14]);
  assert.deepEqual((await client.move('configurationDone')).hitBreakpointIds, [pending.id]);
}));

test('takes the whole configuration before the launch', withClient(async (client) => {
  await client.initializeRequest();
  await client.breakAt(CALLS.program, { line: 36 });
  await client.configurationDoneRequest();
  await client.move('launch', CALLS);
  assert.equal(await client.place(), 'main:36');
}));

test('ignores breakpoints without debugging', withClient(async (client) => {
  await client.launch({ ...CALLS, noDebug: true, stopOnEntry: true });
  await client.breakAt(CALLS.program, { line: 36 });
  await client.until('terminated', 'configurationDone');
  assert.equal(client.printed.stdout, OUTPUT);
}));

test('counts lines and names files as the client does', withClient(async (client) => {
  const program = client.write('a é.comp', '#version 450\nvoid main() {\n/* é */ int x = 1;\n}\n');
  await client.initializeRequest({ adapterID: 'x', linesStartAt1: false, columnsStartAt1: false, pathFormat: 'uri' });
  await client.launchRequest({ program, args: ['--groups', '1'] });
  await client.breakAt(pathToFileURL(program).href, { line: 2 });
  await client.move('configurationDone');
  const [{ source, line, column }] = await client.frames();
  assert.deepEqual([source.path, line, column], [pathToFileURL(program).href, 2, 12]);
}));

test('refuses a bad launch, and takes a good one after it', withClient(async (client) => {
  await client.initializeRequest();
  for (const [launch, message] of [
    [{}, /'program' must name/],
    [{ program: 'absent.comp' }, /absent.comp/],
    [{ program: client.write('bad.comp', '#version 450\nvoid main() { x; }\n') }, /bad.comp:2:15: error: 'x'/],
    [{ program: CALLS.program }, /error/],
    [{ ...CALLS, args: ['--no-such-flag'] }, /--no-such-flag/],
    [{ ...CALLS, args: 'text' }, /malformed/],
    [{ ...CALLS, invocation: [-1] }, /'invocation' must be/],
    [{ ...CALLS, cwd: 'absent' }, /cannot enter/],
  ]) await assert.rejects(client.launchRequest(launch), message);
  await client.launchRequest({ ...CALLS, program: 'calls.comp', cwd: debugged('') });
  await assert.rejects(client.launchRequest(CALLS), /already/);
  await client.until('terminated', 'configurationDone');
}));

test('reports a failed expectation', withClient(async (client) => {
  const job = require('node:fs').readFileSync(debugged('stages.amber'), 'utf8').replace('EQ 92', 'EQ 93');
  await client.launch({ program: client.write('wrong.amber', job) });
  assert.equal((await client.until('exited', 'configurationDone')).exitCode, 1);
  assert.match(client.printed.stderr, /93/);
}));

for (const loop of ['while (v[0] != 1u) v[1] += 2u;', 'for (;;) {}']) {
  test(`pauses in ${loop}`, withClient(async (client) => {
    await client.launch(endless(client, loop));
    await client.configurationDoneRequest();
    for (let round = 0; round < 2; ++round) {
      const { threads } = await client.ask('threads');
      await assert.rejects(client.ask('stackTrace', { threadId: threads[0].id }), /notStopped/);
      assert.equal((await client.move('pause', { threadId: threads[0].id })).reason, 'pause');
      assert.equal(await client.place(), 'main:5');
      await client.continueRequest({ threadId: threads[0].id });
    }
  }));
}

test('pauses when asked before it runs', withClient(async (client) => {
  await client.launch(endless(client));
  await client.pauseRequest({ threadId: 1 });
  assert.equal((await client.move('configurationDone')).reason, 'pause');
}));

test('takes a breakpoint while it runs', withClient(async (client) => {
  const launch = endless(client, 'while (v[0] != 1u) {\nv[1] += 2u;\n}');
  await client.launch(launch);
  await client.configurationDoneRequest();
  await client.move('setBreakpoints', { source: { path: launch.program }, breakpoints: [{ line: 6 }] });
  assert.equal(await client.place(), 'main:6');
}));

for (const stopOnEntry of [false, true]) {
  test(`terminates while it ${stopOnEntry ? 'is stopped' : 'runs'}`, withClient(async (client) => {
    await client.launch({ ...endless(client), stopOnEntry });
    await (stopOnEntry ? client.move('configurationDone') : client.configurationDoneRequest());
    await client.until('terminated', 'terminate');
  }));
}

test('refuses malformed requests, and goes on', withClient(async (client) => {
  await client.enter(CALLS);
  for (const [command, args] of [
    ['noSuchRequest'], ['attach'], ['stackTrace', { threadId: 99 }], ['stackTrace', { threadId: 'one' }],
    ['scopes', { frameId: -1 }], ['variables'], ['variables', { variablesReference: 99 }], ['evaluate'],
    ['evaluate', { expression: 5 }], ['evaluate', { expression: '' }], ['evaluate', { expression: 'data[' }],
    ['setBreakpoints'], ['setBreakpoints', { source: 5 }], ['source', { sourceReference: 9 }], ['next', { threadId: 0 }],
    ['completions', { text: 'a' }], ['exceptionInfo', { threadId: 1 }], ['breakpointLocations'], ['threads', [1]],
  ]) await assert.rejects(client.send(command, args), Error, command);
  const odd = await client.breakAt(CALLS.program, {}, { line: 'x' }, { line: 2 ** 40 }, 7, { line: 25, hitCondition: '?' });
  assert.deepEqual(odd.map(({ verified }) => verified), Array(5).fill(false));
  await client.move('next');
  assert.equal(await client.place(), 'main:26');
}));

test('takes a number that fits no integer as a very large one', withClient(async (client) => {
  await client.enter(CALLS);
  for (const [startFrame, count] of [[1e30, 0], [2 ** 63, 0], [-1e30, 1]]) {
    const { body } = await client.send('stackTrace', { threadId: 1, startFrame });
    assert.equal(body.stackFrames.length, count, `from ${startFrame}`);
  }
}));

test('answers what is not JSON, and ends at what is not a message', () => {
  const message = (text) => `Content-Length: ${text.length}\r\n\r\n${text}`;
  const serve = (input) => spawnSync(PROGRAM, ['dap'], { input, encoding: 'utf8' });
  const threads = '{"seq":7,"type":"request","command":"threads"}';
  const { status, stdout } = serve(['{', '[]', '['.repeat(100_000), '{"type":"request","seq":{}}', threads].map(message).join(''));
  const replies = stdout.split(/Content-Length: \d+\r\n\r\n/).slice(1).map((text) => JSON.parse(text));
  assert.deepEqual(replies.map((reply) => [reply.seq, reply.request_seq, reply.success]),
    [[1, 0, false], [2, 0, false], [3, 0, false], [4, 0, false], [5, 7, true]]);
  assert.equal(status, 0);
  for (const input of ['hello\r\n\r\n', 'Content-Length: 99999999999\r\n\r\n', 'Content-Length: 9\r\n\r\n{'])
    assert.equal(serve(input).status, 2, input);
});
