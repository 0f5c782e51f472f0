// Plain RSA on any reference game, as a program that gricean can check:
//
//     gricean check reference-game L1 --vary lexicon,prior,costs,alpha -- node reference_game.js
'use strict';

const readline = require('readline');

function normalize(weights) {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => weight / total);
}

function softmax(scores) {
  const best = Math.max(...scores);
  return normalize(scores.map((score) => Math.exp(score - best)));
}

function rows({lexicon, prior, costs, alpha = 1}, table) {
  const utterances = Object.keys(lexicon);
  const states = Object.keys(lexicon[utterances[0]]);
  const P = (state) => (prior ? prior[state] : 1);
  const cost = (utterance) => (costs ? costs[utterance] : 0);

  const L0 = utterances.map((utterance) => normalize(states.map((state) => P(state) * lexicon[utterance][state])));
  const S1 = states.map((_, s) => softmax(utterances.map((utterance, u) => alpha * (Math.log(L0[u][s]) - cost(utterance)))));
  const L1 = utterances.map((_, u) => normalize(states.map((state, s) => P(state) * S1[s][u])));

  const cell = {L0: (u, s) => L0[u][s], S1: (u, s) => S1[s][u], L1: (u, s) => L1[u][s]}[table];
  return utterances.flatMap((utterance, u) => states.map((state, s) => ({utterance, state, probability: cell(u, s)})));
}

readline.createInterface({input: process.stdin}).on('line', (line) => {
  const {settings, table} = JSON.parse(line);
  console.log(JSON.stringify({rows: rows(settings, table)}));
});
