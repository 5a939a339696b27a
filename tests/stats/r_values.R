# Writes r_values.json:  Rscript r_values.R   (needs coin and jsonlite)
suppressMessages(library(coin))
a <- c(83.1, 84.7, 82.2, 85.9, 84.05, 83.33, 86.4, 82.87, 85.02, 84.41, 83.76)
b <- c(82.4, 82.95, 82.61, 83.7, 83.92, 81.1, 84.35, 83.2, 82.06, 83.5, 82.19)
short <- b[1:8]
tied_a <- c(3, 4, 4, 5, 5, 5, 6, 7, 7, 9); tied_b <- c(1, 2, 3, 3, 4, 4, 5, 7)
columns <- function(test, estimate = test$estimate) list(
  estimate = unname(estimate), ci_low = test$conf.int[1], ci_high = test$conf.int[2], p = test$p.value)
paired_t <- t.test(a, b, paired = TRUE); welch <- t.test(a, short)
pooled <- sqrt(((length(a) - 1) * var(a) + (length(short) - 1) * var(short)) / (length(a) + length(short) - 2))
groups <- data.frame(y = c(tied_a, tied_b), g = factor(rep(1:2, c(length(tied_a), length(tied_b)))))
set.seed(1); many <- round(rnorm(400, 0.6, 5)); many <- many[many != 0]
ratio <- t.test(log(a), log(b), paired = TRUE)
p <- c(0.011, 0.04, 0.03, 0.2, 0.0004, 0.04, 0.9)
values <- list(
  a = a, b = b, short = short, tied_a = tied_a, tied_b = tied_b, many = many, p = p,
  t = c(columns(paired_t), cohens_d = mean(a - b) / sd(a - b)),
  welch = c(columns(welch, mean(a) - mean(short)), cohens_d = (mean(a) - mean(short)) / pooled),
  wilcoxon = c(columns(wilcox.test(a, b, paired = TRUE, conf.int = TRUE)), median = median(a - b),
               cliffs_delta = mean(sign(a - b))),
  mann_whitney = c(columns(wilcox.test(a, short, conf.int = TRUE)), cliffs_delta = mean(sign(outer(a, short, "-")))),
  ratio = list(estimate = exp(unname(ratio$estimate)), ci_low = exp(ratio$conf.int[1]),
               ci_high = exp(ratio$conf.int[2]), p = ratio$p.value),
  equivalence_p = 2 * max(t.test(a - b, mu = -2.2, alternative = "greater")$p.value,
                          t.test(a - b, mu = 2.2, alternative = "less")$p.value),
  tied_mann_whitney_p = 2 * as.numeric(pvalue(wilcox_test(y ~ g, groups, distribution = "exact", alternative = "greater"))),
  many_p = as.numeric(pvalue(wilcoxsign_test(many ~ rep(0, length(many)), distribution = "exact", zero.method = "Wilcoxon"))),
  fisher_p = 2 * fisher.test(matrix(c(56, 14, 48, 32), 2), alternative = "greater")$p.value,
  wilson = list(a = prop.test(56, 70, correct = FALSE)$conf.int, b = prop.test(48, 80, correct = FALSE)$conf.int),
  holm = p.adjust(p, "holm"), bh = p.adjust(p, "BH"), bonferroni = p.adjust(p, "bonferroni"))
jsonlite::write_json(values, "r_values.json", auto_unbox = TRUE, digits = NA)
