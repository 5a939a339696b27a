# Writes rpact_values.json: Rscript rpact_values.R > rpact_values.json
suppressMessages(library(rpact))
numbers <- function(x) paste0("[", paste(sprintf("%.10g", x), collapse = ", "), "]")
schedules <- list(c(0.5, 0.75, 1), c(0.5, 1), c(0.3, 0.45, 0.8, 1), (1:5) / 5, c(0.4, 0.9, 0.94, 1), (3:10) / 10)
types <- c(obrien_fleming = "asOF", pocock = "asP")
rows <- c()
for (spending in names(types)) for (alpha in c(0.01, 0.05, 0.2)) for (fractions in schedules) {
  design <- suppressWarnings(getDesignGroupSequential(
    sided = 2, alpha = alpha, typeOfDesign = types[[spending]], informationRates = fractions, tolerance = 1e-10
  ))
  rows <- c(rows, sprintf(
    '    {"spending": "%s", "alpha": %g, "fractions": %s, "critical": %s, "spent": %s}',
    spending, alpha, numbers(fractions), numbers(design$criticalValues), numbers(design$alphaSpent)
  ))
}
cat(sprintf('{\n  "rpact": "%s",\n  "designs": [\n%s\n  ]\n}\n', packageVersion("rpact"), paste(rows, collapse = ",\n")))
