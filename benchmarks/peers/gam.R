# Smooth as an R user would, with mgcv, and print the curve as JSON.
#
#   Rscript gam.R gam|bam FILE    at 141 even x, with standard errors
#   Rscript gam.R cycles FILE     the amplitudes of the yearly and the daily cycle of hourly readings

suppressMessages(library(mgcv))
task <- commandArgs(TRUE)[1]
data <- read.csv(commandArgs(TRUE)[2])

if (task == "cycles") {
  data$hours <- as.numeric(as.POSIXct(data$time, tz = "UTC")) / 3600
  data$day <- data$hours %% 24
  data$year <- data$hours %% 8766
  fit <- bam(y ~ hours + s(year, bs = "cc") + s(day, bs = "cc"), data = data, discrete = TRUE,
             knots = list(day = c(0, 24), year = c(0, 8766)))
  turn <- seq(0, 1, length.out = 241)
  parts <- predict(fit, data.frame(hours = 0, year = 8766 * turn, day = 24 * turn), type = "terms")
  found <- apply(parts[, c("s(year)", "s(day)")], 2, function(part) diff(range(part)) / 2)
} else {
  fit <- if (task == "bam") {
    bam(y ~ s(x, k = 40), data = data, discrete = TRUE)
  } else {
    gam(y ~ s(x, k = 20), data = data, method = "REML")
  }
  found <- predict(fit, data.frame(x = seq(0, 10, length.out = 141)), se.fit = TRUE)$fit
}
cat("[", paste(found, collapse = ","), "]\n")
