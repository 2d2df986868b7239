# Choose a degree as an R user would: nlme::gls under several noise structures, and lmrob.
#
#   Rscript gls.R FILE     prints the degree with the lowest corrected BIC, for each file's x and y

suppressMessages({
  library(nlme)
  library(robustbase)
})

best_degree <- function(data, robust = TRUE) {
  data <- data[order(data$x), ]
  n <- nrow(data)
  data$t <- (data$x - min(data$x)) / diff(range(data$x))
  data$level <- factor(data$x)
  structures <- list(list(), list(weights = varExp(form = ~t)))
  if (anyDuplicated(data$x)) {
    structures <- c(structures, list(list(correlation = corCompSymm(form = ~ 1 | level))))
  } else {
    structures <- c(structures, list(list(correlation = corAR1())))
  }
  if (min(data$x) > 0 && max(data$x) > 10 * min(data$x)) {
    structures <- c(structures, list(list(weights = varPower(form = ~x))))
  }
  scores <- sapply(0:min(6, n - 3, nlevels(data$level) - 1), function(degree) {
    model <- if (degree == 0) y ~ 1 else as.formula(sprintf("y ~ poly(t, %d)", degree))
    if (robust) try(suppressWarnings(lmrob(model, data)), silent = TRUE)
    min(sapply(structures, function(structure) {
      arguments <- c(list(model = model, data = data, method = "ML"), structure)
      fit <- try(do.call(gls, arguments), silent = TRUE)
      if (inherits(fit, "try-error")) return(Inf)
      k <- attr(logLik(fit), "df")
      if (n - k - 1 <= 0) Inf else -2 * as.numeric(logLik(fit)) + k * log(n) * n / (n - k - 1)
    }))
  })
  which.min(scores) - 1
}

data <- read.csv(commandArgs(TRUE)[1])
# A file with a column `set` holds many simulated sets. lmrob has no likelihood to vote with.
if ("set" %in% names(data)) {
  cat(sapply(split(data, data$set), best_degree, robust = FALSE), "\n")
} else {
  cat(best_degree(data), "\n")
}
