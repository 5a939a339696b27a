# Reference values for test_closed_form.py. From this folder: Rscript pwr_values.R
library(pwr)

rows <- function(grid, value) cbind(grid, value = do.call(mapply, c(list(FUN = value), grid)))
type <- function(paired) if (paired) "paired" else "two.sample"
t_power <- function(n, effect, alpha, paired) pwr.t.test(n, effect, alpha, type = type(paired))$power

# pwr.2p.test is Cohen's arcsine formula, and power.prop.test pools the variance under the null. sapkit's formula is
# neither: it is a normal test of the difference over its unpooled SD, counting the true direction only.
unpooled <- function(p1, p2) abs(p1 - p2) / sqrt(p1 * (1 - p1) + p2 * (1 - p2))
rates_test <- function(p1, p2, alpha, ...) {
  pwr.norm.test(d = unpooled(p1, p2), sig.level = alpha / 2, alternative = "greater", ...)
}

# McNemar's statistic has one SD under the null and another under the alternative, which shifts the critical value.
pairs_test <- function(delta, disagreement, alpha, ...) {
  sd <- sqrt(disagreement - delta^2)
  level <- pnorm(qnorm(alpha / 2) * sqrt(disagreement) / sd)
  pwr.norm.test(d = delta / sd, sig.level = level, alternative = "greater", ...)
}

alpha <- c(0.05, 0.0125)
power <- c(0.8, 0.95)
paired <- c(TRUE, FALSE)
values <- list(
  t_power = rows(expand.grid(n = c(2, 10, 500), effect = c(0.1, 0.5, 2), alpha = alpha, paired = paired), t_power),
  t_size = rows(
    expand.grid(effect = c(0.2, 0.5, 1.5), power = power, alpha = alpha, paired = paired),
    function(effect, power, alpha, paired) ceiling(pwr.t.test(NULL, effect, alpha, power, type(paired))$n)
  ),
  t_effect = rows(
    expand.grid(n = c(5, 20, 200), power = power, alpha = alpha, paired = paired),
    function(n, power, alpha, paired) {
      uniroot(function(effect) t_power(n, effect, alpha, paired) - power, c(0.01, 5), tol = 1e-12)$root
    }
  ),
  two_proportions_power = rows(
    expand.grid(n = c(50, 1075), p1 = c(0.3, 0.9), p2 = c(0.25, 0.85), alpha = alpha),
    function(n, p1, p2, alpha) rates_test(p1, p2, alpha, n = n)$power
  ),
  two_proportions_size = rows(
    expand.grid(p1 = c(0.3, 0.5), p2 = c(0.15, 0.27, 0.55), power = power, alpha = alpha),
    function(p1, p2, power, alpha) ceiling(rates_test(p1, p2, alpha, power = power)$n)
  ),
  mcnemar_power = rows(
    expand.grid(n = c(50, 600), delta = c(0.03, 0.1), disagreement = c(0.12, 0.4), alpha = alpha),
    function(n, delta, disagreement, alpha) pairs_test(delta, disagreement, alpha, n = n)$power
  ),
  mcnemar_size = rows(
    expand.grid(delta = c(0.03, 0.1), disagreement = c(0.12, 0.4), power = power, alpha = alpha),
    function(delta, disagreement, power, alpha) ceiling(pairs_test(delta, disagreement, alpha, power = power)$n)
  ),
  wilson_half_width = rows(
    expand.grid(n = c(20, 1000), rate = c(0, 0.05, 0.5, 1), alpha = alpha),
    function(n, rate, alpha) {
      diff(suppressWarnings(prop.test(n * rate, n, conf.level = 1 - alpha, correct = FALSE))$conf.int) / 2
    }
  )
)
writeLines(gsub("},", "},\n", jsonlite::toJSON(values, digits = NA), fixed = TRUE), "pwr_values.json")
