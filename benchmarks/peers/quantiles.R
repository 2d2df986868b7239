# Seven quantiles of each held-out reading, from each of R's usual tools.
#
#   Rscript quantiles.R < TASKS    one JSON task a line in, and one JSON object of matrices out

suppressMessages({
  library(mgcv)
  library(forecast)
  library(jsonlite)
})
levels <- c(0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975)

around <- function(centre, sd, dof) as.vector(centre) + outer(as.vector(sd), qt(levels, dof))
bands <- function(found) unclass(cbind(found$lower[, 3:1], found$mean, found$upper))

tools <- list(
  gam = function(task) {
    size <- min(10, length(unique(task$x)) - 1)
    fit <- gam(y ~ s(x, k = size), data = task[c("x", "y")], method = "REML")
    new <- predict(fit, data.frame(x = task$new_x), se.fit = TRUE)
    around(new$fit, sqrt(new$se.fit^2 + fit$sig2), df.residual(fit))
  },
  loess = function(task) {
    fit <- loess(y ~ x, data.frame(task[c("x", "y")]), surface = "direct")
    new <- predict(fit, data.frame(x = task$new_x), se = TRUE)
    around(new$fit, sqrt(new$se.fit^2 + new$residual.scale^2), new$df)
  },
  ets = function(task) bands(forecast(ets(series(task)), length(task$new_x), c(50, 80, 95))),
  theta = function(task) bands(thetaf(series(task), length(task$new_x), c(50, 80, 95))),
  arima = function(task) bands(forecast(auto.arima(series(task)), length(task$new_x), c(50, 80, 95)))
)
series <- function(task) ts(task$y, frequency = task$season)

input <- file("stdin")
lines <- readLines(input)
close(input)
for (line in lines) {
  task <- fromJSON(line)
  found <- lapply(tools[task$tools], function(tool) {
    tryCatch(suppressWarnings(matrix(tool(task), ncol = 7)), error = function(error) NA)
  })
  cat(toJSON(found, digits = NA, na = "null"), "\n")
}
