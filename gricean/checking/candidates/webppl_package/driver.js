// Serves a WebPPL program to gricean. The webppl command loads this package, which then takes over the process:
// it compiles the program once, and runs it afresh for each line of its input. Settings and labels arrive as data.
'use strict';

const fs = require('fs');
const esprima = require.main.require('esprima');
const webppl = require.main.require('./src/main');
const util = require.main.require('./src/util');
const errors = require.main.require('./src/errors/errors');
const {parseV8} = require.main.require('./src/errors/parsers');
const {showError} = require.main.require('./src/errors/node');

// Where the model is undefined, Infer may go on to sample for ever. Such a row gets this many steps, or more in
// proportion to the costliest defined row.
const FEWEST_STEPS = 5000;
const STEPS_FACTOR = 2;
const KEPT_OUTPUT = 8000;
const OUT_OF_STEPS = new Error('out of steps');
const SHOWS = /^(viz\w*|print|display|editor|console)\b/;

function retrying(action) {
  for (;;) {
    try {
      return action();
    } catch (error) {
      if (error.code === 'EOF') return 0;
      if (error.code !== 'EAGAIN') throw error;
    }
  }
}

function* lines() {
  const chunk = Buffer.alloc(65536);
  let unread = '';
  for (let size; (size = retrying(() => fs.readSync(0, chunk, 0, chunk.length, null))) > 0;) {
    const parts = (unread + chunk.toString('latin1', 0, size)).split('\n'); // gricean sends ASCII.
    unread = parts.pop();
    yield* parts;
  }
}

function write(descriptor, text) {
  for (let rest = Buffer.from(text); rest.length;) rest = rest.slice(retrying(() => fs.writeSync(descriptor, rest)));
}

function reply(value) {
  const finite = (key, x) => (typeof x === 'number' && !isFinite(x) ? String(x) : x);
  write(1, JSON.stringify(value, finite) + '\n');
}

// The source with each bound variable read from the case, and without the statements that only show results.
// Lines keep their numbers, so errors point into the user's file.
function edited(source, variables) {
  const body = esprima.parse(source, {range: true}).body;
  const declared = [];
  const edits = [];
  body.forEach((statement, i) => {
    const text = source.slice(...statement.range);
    if (statement.type === 'VariableDeclaration') {
      for (const {id, init} of statement.declarations) {
        declared.push(id.name);
        if (variables.includes(id.name)) {
          const read = `griceanBound[${variables.indexOf(id.name)}]`;
          edits.push(init ? [...init.range, read] : [id.range[1], id.range[1], ` = ${read}`]);
        }
      }
    } else if (statement.type === 'ExpressionStatement' && !text.includes('globalStore')) {
      if (SHOWS.test(text) || i === body.length - 1) edits.push([...statement.range, ';']);
    }
  });
  const code = edits.reduceRight(
    (text, [start, end, piece]) => text.slice(0, start) + piece + text.slice(start, end).replace(/[^\n]/g, '') + text.slice(end),
    source);
  return {code, declared};
}

function compile({file, source, call, variables, names}) {
  let program, used;
  try {
    program = edited(source, variables);
  } catch (error) {
    return reply({error: `${file}: ${error.message}`});
  }
  try {
    const statements = esprima.parse(`(${call}\n)`).body;
    if (statements.length !== 1) throw new Error('it is several statements');
    used = esprima.tokenize(call).filter((token) => token.type === 'Identifier').map((token) => token.value);
  } catch (error) {
    return reply({badCall: error.description || error.message});
  }
  const undeclared = variables.filter((name) => !program.declared.includes(name));
  const unknown = undeclared.find((name) => !used.includes(name));
  if (unknown) return reply({badVariable: unknown, declared: program.declared});

  const labels = names.map((name, i) => (used.includes(name) ? `var ${name} = griceanLabels[${i}];` : ''));
  const passed = undeclared.map((name) => `var ${name} = griceanBound[${variables.indexOf(name)}];`);
  const code = `${program.code}\n;(function(griceanLabels) { ${[...passed, ...labels].join(' ')} return (${call}\n); })`;
  try {
    const compiled = webppl.compile(code, {filename: file, debug: true});
    reply({used});
    return {...compiled, file, main: (0, eval)(compiled.code)};
  } catch (error) {
    return reply({error: `${file}: ${error.message || error}`});
  }
}

// Runs a WebPPL computation to its end. runEvaled clears what a failed inference has left behind.
function run(start, store, mostSteps) {
  const outcome = {steps: 0};
  const runner = (thunk) => {
    for (let next = thunk; next; next = next()) {
      if (++outcome.steps > mostSteps) throw OUT_OF_STEPS;
    }
  };
  const address = {value: undefined};
  try {
    webppl.runEvaled(start, runner, address, store, (store, value) => void Object.assign(outcome, {store, value}), '');
  } catch (error) {
    Object.assign(outcome, {failed: true, error});
  }
  return outcome;
}

function explain(program, error, address) {
  try {
    errors.extendError(error, program, address);
    showError(error, errors.recoverStack(error, parseV8), program.file);
  } catch (ignored) {
    console.log(String(error));
  }
  return {error: String(error).split('\n')[0]};
}

function plain(value) {
  if (!value || typeof value.support !== 'function' || typeof value.score !== 'function') {
    return value === undefined || typeof value === 'function' ? {noValue: typeof value} : value;
  }
  const support = value.support();
  return {support, probs: support.map((outcome) => Math.exp(value.score(outcome)))};
}

function answer(program, {bound, rows}) {
  global.griceanBound = bound;
  util.seedRNG(0);
  const address = {value: undefined};
  const loaded = run(() => program.main(address), {}, Infinity);
  if (loaded.failed) return explain(program, loaded.error, address);

  const values = [];
  let costliest = 0;
  for (const {labels, defined} of rows) { // The defined rows come first.
    const call = () => (runner) => (store, next) => runner(() => loaded.value(store, next, '', labels));
    const outcome = run(call, {...loaded.store}, defined ? Infinity : FEWEST_STEPS + STEPS_FACTOR * costliest);
    if (outcome.failed && defined) return {...explain(program, outcome.error, address), row: values.length};
    if (defined) costliest = Math.max(costliest, outcome.steps);
    values.push(outcome.failed ? null : plain(outcome.value));
  }
  return {values};
}

// What the program prints goes back with its answer, and to standard error in case no answer comes.
let output = '';
console.log = console.info = console.warn = (...parts) => {
  const text = require('util').format(...parts) + '\n';
  output = (output + text).slice(-KEPT_OUTPUT);
  write(2, text);
};
// The browser's functions for showing results, which published programs call.
const quiet = new Proxy((store, next) => next(store), {get: () => () => undefined});
for (const name of ['viz', 'vizPrint', 'print', 'editor']) global[name] = global[name] || quiet;

const input = lines();
const program = compile(JSON.parse(input.next().value));
if (program) {
  for (const line of input) {
    output = '';
    try {
      reply({...answer(program, JSON.parse(line)), output});
    } catch (error) {
      reply({error: String(error), output});
    }
  }
}
process.exit(0);
