# Reads times, events, genes and resamples, a line each. Each further line runs the loop once.
suppressMessages({
  library(maxstat)
  library(survival)
})

input <- file("stdin", "r")
numbers <- function() as.numeric(strsplit(readLines(input, 1), " ")[[1]])
time <- numbers()
event <- numbers()
genes <- matrix(numbers(), length(time))
rows <- matrix(as.integer(numbers()), length(time))
resamples <- apply(rows, 2, function(i) data.frame(time = time[i], event = event[i]))
outcomes <- lapply(resamples, function(resample) Surv(resample$time, resample$event))

search <- switch(commandArgs(TRUE),
  formula = function(x, k) {
    resample <- resamples[[k]]
    resample$x <- x
    maxstat.test(Surv(time, event) ~ x, resample, smethod = "LogRank", minprop = 0.2, maxprop = 0.8)
  },
  bare = function(x, k) maxstat(outcomes[[k]], x, smethod = "LogRank", minprop = 0.2, maxprop = 0.8)
)

while (length(readLines(input, 1))) {
  cuts <- apply(genes, 2, function(gene) {
    vapply(seq_along(resamples), function(k) search(gene[rows[, k]], k)$estimate, 0)
  })
  cat(sprintf("%a", cuts), "\n")
  flush(stdout())
}
