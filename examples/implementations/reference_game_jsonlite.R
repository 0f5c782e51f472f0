# The shortest way to put R code under test, with jsonlite. reference_game.R needs no package.
#
#     gricean check reference-game L1 -- Rscript reference_game_jsonlite.R

library(jsonlite)

# The lexicon and the result have a row for each utterance and a column for each state.
listener <- function(lexicon, prior, costs, alpha) {
  L0 <- prop.table(sweep(lexicon, 2, prior, "*"), 1)
  S1 <- prop.table(exp(alpha * (log(L0) - costs)), 2)
  prop.table(sweep(S1, 2, prior, "*"), 1)
}

for (line in readLines("stdin")) {
  settings <- fromJSON(line)$settings
  lexicon <- do.call(rbind, lapply(settings$lexicon, unlist))
  L1 <- listener(lexicon, unlist(settings$prior), unlist(settings$costs), settings$alpha)
  rows <- setNames(as.data.frame(as.table(L1)), c("utterance", "state", "probability"))
  writeLines(toJSON(list(rows = rows), digits = NA))
}
