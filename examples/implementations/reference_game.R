# Plain RSA on any reference game, as a program that gricean can check:
#
#     gricean check reference-game L1 --vary lexicon,prior,costs,alpha -- Rscript reference_game.R

normalize_rows <- function(weights) weights / rowSums(weights)

# Each table is a matrix with a row for each utterance and a column for each state.
rsa <- function(lexicon, prior, costs, alpha) {
  L0 <- normalize_rows(sweep(lexicon, 2, prior, "*"))
  scores <- t(alpha * (log(L0) - costs))
  S1 <- t(normalize_rows(exp(scores - apply(scores, 1, max))))
  L1 <- normalize_rows(sweep(S1, 2, prior, "*"))
  list(L0 = L0, S1 = S1, L1 = L1)
}

# Base R has no JSON reader, and this one knows just objects, strings and numbers. jsonlite::fromJSON does the same.
from_json <- function(line) {
  tokens <- regmatches(line, gregexpr('"(\\\\.|[^"\\\\])*"|[{}]|[^"{}:, ]+', line, perl = TRUE))[[1]]
  i <- 0
  value <- function() {
    token <- tokens[i <<- i + 1]
    if (startsWith(token, '"')) return(substr(token, 2, nchar(token) - 1))  # Escapes stay, and are sent back as they came.
    if (token != "{") return(type.convert(token, as.is = TRUE))
    object <- list()
    while (tokens[i + 1] != "}") {
      key <- value()
      object[[key]] <- value()
    }
    i <<- i + 1
    object
  }
  value()
}

for (line in readLines("stdin")) {
  case <- from_json(line)
  settings <- case$settings
  lexicon <- do.call(rbind, lapply(settings$lexicon, unlist))
  prior <- if (is.null(settings$prior)) rep(1, ncol(lexicon)) else unlist(settings$prior)[colnames(lexicon)]
  costs <- if (is.null(settings$costs)) 0 else unlist(settings$costs)[rownames(lexicon)]
  table <- rsa(lexicon, prior, costs, if (is.null(settings$alpha)) 1 else settings$alpha)[[case$table]]

  rows <- sprintf('{"utterance": "%s", "state": "%s", "probability": %s}',
                  rownames(lexicon)[row(table)], colnames(lexicon)[col(table)],
                  ifelse(is.nan(table), "null", sprintf("%.17g", table)))
  cat('{"rows": [', paste(rows, collapse = ", "), "]}\n", sep = "")
}
