title: A wordier prompt, scored by a model judge
description: >
  Does a prompt that asks for long answers make them right more often? The answers, the judge and the labels are all
  simulated, by simulate.py: the prompts are equally good, and the judge is kinder to long answers.
simulated: true
data: cells.csv
labels: labels.csv # written by `sapkit label`, and then filled in
tasks: 240
arms:
  long: {label: Long answers}
  short: {label: Short answers}
endpoints:
  correct:
    kind: binary
    label: Right answers
    reference: {column: checked, tasks: 60, seed: 0, by: a simulated labeller that makes no errors}
comparisons:
  primary: {treatment: long, comparator: short}
families:
  main: {role: confirmatory, comparisons: [primary], endpoints: [correct]}
