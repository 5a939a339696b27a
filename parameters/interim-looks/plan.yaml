# A study that may stop early. Its results are simulated by simulate.py, which asks sapkit for each look's runs.
title: Does a planning step help an agent?
description: The same agent works each task with and without first writing a plan. Runs are dear, so it may stop early.
simulated: true
data: cells.csv

# Looks by tasks need the tasks by name, because their order is drawn from the names.
tasks: [t01, t02, t03, t04, t05, t06, t07, t08, t09, t10, t11, t12, t13, t14, t15, t16, t17, t18, t19, t20,
  t21, t22, t23, t24, t25, t26, t27, t28, t29, t30, t31, t32, t33, t34, t35, t36, t37, t38, t39, t40,
  t41, t42, t43, t44, t45, t46, t47, t48, t49, t50, t51, t52, t53, t54, t55, t56, t57, t58, t59, t60]
repetitions: {confirmatory: 3}
looks: {by: tasks, at: [30, 45, 60], spending: obrien_fleming, seed: 0}

endpoints:
  solved: {kind: binary, label: Runs solved}
  cost: {column: cost_usd, better: lower, label: Cost of a run}
comparisons:
  primary: {treatment: planning, comparator: direct}
families:
  main: {role: confirmatory, comparisons: [primary], endpoints: [solved]}
  spend: {role: descriptive, comparisons: [primary], endpoints: [cost]}

power:
  studies: 4000
  grid: {tasks: [40, 60, 80], seeds: [1, 3, 5]}
  scenarios:
    hoped:
      description: Planning solves 15 more runs in a hundred, and costs a tenth more.
      endpoints:
        solved: {baseline: 0.55, effect: 0.15, task_sd: 0.2, effect_sd: 0.08}
        cost: {baseline: 1.5, effect: 0.1, relative: true, sd: 0.3, task_sd: 0.5}
    larger:
      description: The gain is half as large again.
      endpoints:
        solved: {baseline: 0.55, effect: 0.225, task_sd: 0.2, effect_sd: 0.08}
        cost: {baseline: 1.5, effect: 0.1, relative: true, sd: 0.3, task_sd: 0.5}
