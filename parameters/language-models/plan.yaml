title: Five small language models on generated questions
description: >
  Which of five small open language models best answers short questions? These are real measurements, made by
  measure.py.
data: cells.csv
columns: {arm: model}
inclusion: {prompt: plain}
tasks: 120
repetitions: {confirmatory: 3}
endpoints:
  correct: {kind: binary, label: Right answers}
  tokens: {sum: [input_tokens, output_tokens], better: lower, label: Tokens}
leaderboard: {endpoint: correct, cost: tokens}
