# Time bnlearn on a table: Rscript speed_learning.R FILE ALGORITHM JOB COUNT
# JOB is "once", "bootstrap" (COUNT resamples) or "stacked" (COUNT data sets, one under the other).
# Prints the least seconds of up to three runs, without R's start-up and the reading of the file.
suppressMessages(library(bnlearn))
args <- commandArgs(trailingOnly = TRUE)
table <- read.csv(args[1])
count <- as.integer(args[4])
settings <- list(test = "cor", alpha = 0.01)
learn <- function(data) do.call(args[2], c(list(data), settings))
if (args[3] == "stacked") sets <- split(table, rep(seq_len(count), each = nrow(table) / count))

job <- switch(args[3],
  once = function() learn(table),
  stacked = function() lapply(sets, learn),
  bootstrap = function() {
    boot.strength(table, R = count, algorithm = args[2], algorithm.args = settings, cpdag = FALSE)
  }
)
times <- c()
while (length(times) < 3 && sum(times) < 1) {
  times <- c(times, system.time(suppressWarnings(job()))[["elapsed"]])
}
cat(min(times))
