# Real measurements. measure.py generates the questions, runs the models on the CPU and writes cells.csv.
title: Five small language models on generated questions
description: >
  Which of five small open language models best answers short questions, and does that depend on the prompt? Each
  model answered 120 generated questions three times under each of two prompts: the question alone, or after two worked
  examples.
data: cells.csv

columns: {arm: model, factor: prompt}
levels: [plain, examples]
tasks: 120
repetitions: {confirmatory: 3}

arms:
  flan-t5-base: {label: Flan-T5 base, description: "google/flan-t5-base, tuned on instructions."}
  flan-t5-small: {label: Flan-T5 small, description: "google/flan-t5-small, tuned on instructions."}
  smollm2-135m: {label: SmolLM2 135M, description: "HuggingFaceTB/SmolLM2-135M-Instruct, with its chat template."}
  gpt2: {label: GPT-2, description: "openai-community/gpt2, not tuned."}
  distilgpt2: {label: DistilGPT2, description: "distilbert/distilgpt2, not tuned."}

endpoints:
  correct:
    kind: binary
    label: Right answers
    description: The first of the question's possible answers that the reply names is the true one.
  tokens:
    sum: [input_tokens, output_tokens]
    better: lower
    label: Tokens
    description: Read and written, each by the model's own tokenizer.

leaderboard: {endpoint: correct, cost: tokens, gaps: [0.03, 0.05, 0.1]}

# Does a larger or tuned model keep its lead when the prompt has examples?
comparisons:
  flan size: {treatment: flan-t5-base, comparator: flan-t5-small, between: [examples, plain]}
  gpt2 size: {treatment: gpt2, comparator: distilgpt2, between: [examples, plain]}
  family: {treatment: flan-t5-base, comparator: smollm2-135m, between: [examples, plain]}
families:
  prompt: {role: exploratory, correction: holm, comparisons: [flan size, gpt2 size, family], endpoints: [correct]}

notes:
  background: >
    The questions are of five kinds, drawn at random: the colour of a thing, where someone went last, who is tallest or
    shortest, a sum of two digits, and which word belongs to a group. Replies were sampled at temperature 0.7 from the
    50 likeliest tokens, up to 12 tokens long, with bfloat16 weights (torch 2.13.0, transformers 5.27.1). The ranking
    is of these models on such questions, and says little about any other use. The three comparisons were chosen after
    the results were seen, so they are exploratory.
