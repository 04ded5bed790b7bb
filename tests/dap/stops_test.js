// Breakpoints, steps and values, as an editor asks for them.
'use strict';

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { test } = require('node:test');
const { CALLS, debugged, texts, withClient } = require('./client');

test('steps in, over, out and back', withClient(async (client) => {
  await client.enter({ ...CALLS, invocation: [5] });
  for (const [command, place] of [
    ['next', 'main:26'], ['next', 'main:27'], ['next', 'main:28'], ['next', 'main:29'], ['stepIn', 'square:14 main:29'],
    ['next', 'square:15 main:29'], ['stepBack', 'square:14 main:29'], ['stepOut', 'main:29'], ['next', 'main:28'],
    ['stepBack', 'main:29'], ['stepBack', 'main:28'],
  ]) assert.deepEqual([(await client.move(command)).reason, await client.place()], ['step', place], command);
  await client.move('next', { granularity: 'instruction' });
  assert.equal(await client.place(), 'main:28');
  await client.move('reverseContinue');
  assert.deepEqual([await client.place(), await client.value('gl_GlobalInvocationID')], ['main:25', '(5, 0, 0)']);
}));

test('shows variables by scope, frame and part', withClient(async (client) => {
  await client.enter(CALLS);
  await client.ask('setFunctionBreakpoints', { breakpoints: [{ name: 'bump' }] });
  assert.equal((await client.move('continue')).reason, 'function breakpoint');
  assert.deepEqual(texts(await client.children(await client.scope('Locals'))), ['uint x = 15']);
  const outer = await client.children(await client.scope('Locals', 1));
  assert.deepEqual(texts(outer), ['uint id = 1', 'Pair pair = {at = (1, 0.5), count = -1}', 'uint total = 15']);
  const [at] = await client.children(outer[1]);
  assert.deepEqual((await client.children(at)).map((each) => each.evaluateName), ['pair.at.x', 'pair.at.y']);
  assert.deepEqual(texts(await client.children(await client.scope('Shared'))), ['uint[4] tile = [0, 0, 0, 0]']);
  assert.ok(texts(await client.children(await client.scope('Buffers'))).includes('bool doubles = false'));
  assert.equal((await client.ask('evaluate', { expression: 'x + 1u', format: { hex: true } })).result, '0x10');
  const second = await client.ask('stackTrace', { threadId: client.stopped.threadId, startFrame: 1, levels: 1 });
  assert.deepEqual([second.stackFrames.map(({ name }) => name), second.totalFrames], [['main'], 2]);
}));

test('has a thread for each invocation of the workgroup', withClient(async (client) => {
  await client.enter(CALLS);
  await client.breakAt(CALLS.program, { line: 32 });
  await client.move('continue');
  const { threads } = await client.ask('threads');
  assert.deepEqual(threads.map(({ name }) => name),
    ['invocation (1, 0, 0)', 'invocation (0, 0, 0), inactive', 'invocation (2, 0, 0), inactive', 'invocation (3, 0, 0)']);
  assert.equal((await client.frames(threads[2].id))[0].line, 34);
  assert.equal((await client.move('next', { threadId: threads[2].id })).threadId, threads[2].id);
  assert.equal(await client.place(), 'main:36');
}));

test('shows lanes, and goes to an invocation, from the console', withClient(async (client) => {
  await client.enter(CALLS);
  await client.breakAt(CALLS.program, { line: 32 });
  await client.move('continue');
  const lanes = await client.evaluate('lanes total');
  assert.equal(lanes.result, 'active mask 0xa: 2 of 4 lanes');
  assert.deepEqual(texts(await client.children(lanes)).slice(0, 2), ['uint lane 0 (inactive) = 6', 'uint lane 1 = 15']);
  await client.move('evaluate', { expression: 'invocation 7', context: 'repl' });
  assert.deepEqual([await client.place(), await client.value('id')], ['main:32', '7']);
  assert.match((await client.evaluate('invocation any', 'repl')).result, /any invocation/);
  await client.move('continue');
  assert.equal(await client.value('id'), '1');
}));

test('completes names and members', withClient(async (client) => {
  await client.enter(CALLS);
  await client.move('next');
  await client.move('next');
  for (const [text, labels] of [['1 + pa', ['pair']], ['pair.', ['at', 'count']], ['data[i', ['id']]]) {
    const { targets } = await client.ask('completions', { text, column: text.length + 1 });
    assert.deepEqual(targets.map(({ label }) => label), labels);
  }
}));

test('moves a breakpoint only within its function', withClient(async (client) => {
  await client.enter(CALLS);
  const set = await client.breakAt(CALLS.program, { line: 10 }, { line: 13 }, { line: 99 });
  assert.deepEqual(set.map(({ verified, line }) => [verified, line]), [[false, 10], [true, 14], [false, 99]]);
  assert.equal((await client.breakAt('/elsewhere/other.comp', { line: 14 }))[0].verified, false);
  const { breakpoints } = await client.ask('breakpointLocations', { source: { path: CALLS.program }, line: 9, endLine: 17 });
  assert.deepEqual(breakpoints.map(({ line }) => line), [14, 15, 16]);
}));

test('has conditions, hit counts and log points', withClient(async (client) => {
  await client.enter(CALLS);
  await client.breakAt(CALLS.program, { line: 29, condition: 'id == 6u', hitCondition: '3' },
    { line: 32, logMessage: 'id {id} has {total}' });
  await client.move('continue');
  assert.equal(await client.value('uvec2(id, k)'), '(6, 2)');
  assert.equal(client.printed.console, 'id 1 has 15\nid 3 has 51\n');
  await client.breakAt(CALLS.program, { line: 36, condition: 'nothing' });
  assert.match((await client.move('continue')).text, /'nothing' is not declared/);
}));

test('runs back to the write of a watched element in an earlier dispatch', withClient(async (client) => {
  const program = debugged('stages.amber');
  await client.enter({ program });
  await client.breakAt(program, { line: 19 });
  await client.move('continue');
  const array = (await client.children(await client.scope('Buffers'))).find(({ name }) => name === 'values');
  const { dataId } = await client.ask('dataBreakpointInfo', { variablesReference: array.variablesReference, name: '[3]' });
  const [{ id }] = (await client.ask('setDataBreakpoints', { breakpoints: [{ dataId }] })).breakpoints;
  const stop = await client.move('reverseContinue');
  assert.deepEqual([stop.reason, stop.hitBreakpointIds], ['data breakpoint', [id]]);
  assert.deepEqual([await client.place(), await client.value('id')], ['main:8', '3']);
  assert.equal((await client.ask('dataBreakpointInfo', { name: 'id + 1' })).dataId, null);
}));

test('stops at findings as at exceptions', withClient(async (client) => {
  await client.enter({ program: debugged('faulty.comp'), args: ['--size', '4', '--out', 'data=-:4'] });
  await client.setExceptionBreakpointsRequest({ filters: ['finding', 'nan'] });
  for (const [kind, place] of [['non-finite', 'main:7'], ['out-of-bounds', 'main:8']]) {
    const { reason, threadId } = await client.move('continue');
    const { exceptionId } = await client.ask('exceptionInfo', { threadId });
    assert.deepEqual([reason, exceptionId, await client.place()], ['exception', kind, place]);
  }
}));

test('follows a pixel or a vertex', withClient(async (client) => {
  await client.enter({ program: debugged('triangle.amber'), pixel: [100, 90] });
  assert.equal(await client.value('gl_FragCoord.xy'), '(100.5, 90.5)');
  await client.move('evaluate', { expression: 'vertex 2', context: 'repl' });
  assert.equal(await client.value('gl_VertexIndex'), '2');
}));

test('gives a huge array in pages', withClient(async (client) => {
  await client.enter({ ...CALLS, args: CALLS.args.map((each) => each.replace('-:8', 'out.bin:20000000')) });
  const data = await client.evaluate('data', 'hover');
  assert.equal(data.indexedVariables, 20_000_000);
  assert.ok(data.result.length < 100);
  const last = await client.children(data, { filter: 'indexed', start: 19_999_998, count: 100 });
  assert.deepEqual(last.map((each) => each.evaluateName), ['data[19999998]', 'data[19999999]']);
  assert.deepEqual(await client.children(data, { filter: 'named' }), []);
  assert.equal((await client.children(data)).length, 10_000);
}));

test('sends the disassembly of SPIR-V that has no lines', withClient(async (client) => {
  const program = path.join(client.folder, 'bare.spv');
  execFileSync('glslangValidator', ['-V', CALLS.program, '-o', program]);
  await client.enter({ ...CALLS, program });
  const [{ source }] = await client.frames();
  const lines = (await client.ask('source', { source, sourceReference: source.sourceReference })).content.split('\n');
  const line = lines.findIndex((text) => text.includes('OpControlBarrier')) + 1;
  await client.ask('setBreakpoints', { source, breakpoints: [{ line }] });
  await client.move('continue');
  assert.equal(await client.place(), `main:${line}`);
}));
