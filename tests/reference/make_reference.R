# Simulates a small cohort with tied times, and stores it with the answers of survival and glmnet.
# Run from this folder: Rscript make_reference.R
suppressMessages({
  library(survival)
  library(glmnet)
  library(jsonlite)
})

options(warn = 2)
set.seed(1)
n <- 120
genes <- sprintf("g%d", 1:8)
x <- matrix(rnorm(n * 8), n, dimnames = list(NULL, genes)) + 0.6 * rnorm(n)
risk <- drop(x[, 1:3] %*% c(0.7, -0.5, 0.3))
x[, 7] <- exp(x[, 7])
x[, 8] <- pmax(x[, 8] - 0.7, 0)
cohort <- data.frame(
  round(sweep(x, 2, c(1, 4, 0.2, 1, 1, 30, 1, 1), "*") + 8, 3),
  age = round(rnorm(n, 60, 10)),
  grade = sample(c("I", "II", "III"), n, TRUE),
  site = sample(c("a", "b", "c"), n, TRUE),
  weight = round(runif(n, 0.3, 3), 2),
  shift = round(rnorm(n, 0.5, 0.4), 2)
)
death <- rexp(n, exp(risk + 0.02 * (cohort$age - 60) + 0.5 * (cohort$grade == "III")) / 8)
last_seen <- runif(n, 0, 25)
cohort$time <- ceiling(pmin(death, last_seen))
cohort$event <- as.integer(death <= last_seen)
write.table(cohort, "cohort.tsv", sep = "\t", quote = FALSE, row.names = FALSE)

horizons <- c(0, 1, 2.5, 6, 11)
strict <- coxph.control(eps = 1e-13, toler.chol = 1e-15, iter.max = 100)
settings <- list(
  plain = character(), weights = "weights", strata = "strata", offset = "offset",
  all = c("weights", "strata", "offset")
)

case_weights <- function(uses) if ("weights" %in% uses) cohort$weight else rep(1, n)

cox <- function(terms, uses, ties, control = strict, ...) {
  extra <- c(strata = "strata(site)", offset = "offset(shift)")
  formula <- reformulate(c(terms, extra[names(extra) %in% uses]), quote(Surv(time, event)))
  w <- case_weights(uses)
  coxph(formula, cohort, w, ties = ties, robust = FALSE, control = control, model = TRUE, ...)
}

cox_at <- function(terms, coef, uses, ties) {
  cox(terms, uses, ties, coxph.control(iter.max = 0), init = coef)
}

model <- function(uses, ties) {
  fit <- cox(c(genes[1:3], "age", "grade"), uses, ties)
  # A patient whose linear predictor is the weighted mean of the cohort's.
  centre <- weighted.mean(model.matrix(fit) %*% coef(fit), case_weights(uses))
  average <- data.frame(
    g1 = centre / coef(fit)[["g1"]], g2 = 0, g3 = 0, age = 0, grade = "I", shift = 0
  )
  baseline <- summary(survfit(fit, average, se.fit = FALSE))
  curve <- function(i) summary(survfit(fit, cohort[i, ], se.fit = FALSE), horizons)$surv
  zph <- function(scale) unname(cox.zph(fit, scale, terms = FALSE)$table)
  tests <- summary(fit)
  list(
    coef = unname(coef(fit)),
    se = unname(tests$coefficients[, "se(coef)"]),
    p = unname(tests$coefficients[, "Pr(>|z|)"]),
    interval = unname(tests$conf.int[, 3:4]),
    covariance = fit$var,
    loglik = fit$loglik,
    tests = unname(c(2 * diff(fit$loglik), fit$wald.test, fit$score)),
    tests_p = unname(c(tests$logtest[3], tests$waldtest[3], tests$sctest[3])),
    zph = sapply(c("km", "rank", "identity", "log"), zph, simplify = FALSE),
    baseline = list(time = baseline$time, cumulative_hazard = baseline$cumhaz),
    curves = t(sapply(1:5, curve))
  )
}

likelihood <- function(uses, ties) {
  coef <- c(0.4, 0.1, -2)
  fit <- cox_at(genes[1:3], coef, uses, ties)
  list(
    coef = coef,
    loglik = fit$loglik[2],
    gradient = unname(colSums(residuals(fit, "score") * case_weights(uses))),
    hessian = -solve(fit$var)
  )
}

scan <- function(covariates, uses, ties) {
  null <- if (length(covariates)) coef(cox(covariates, uses, ties))
  one <- function(gene) {
    row <- summary(cox(c(gene, covariates), uses, ties))$coefficients[1, ]
    score <- cox_at(c(gene, covariates), c(0, null), uses, ties)$score
    data.frame(
      coef = row[["coef"]], se = row[["se(coef)"]], p = row[["Pr(>|z|)"]],
      p_score = pchisq(score, 1, lower.tail = FALSE)
    )
  }
  table <- do.call(rbind, lapply(genes, one))
  c(as.list(table), list(q = p.adjust(table$p, "BH")))
}

path <- function(l1_ratio, uses, ties) {
  y <- Surv(cohort$time, cohort$event)
  if ("strata" %in% uses) y <- stratifySurv(y, cohort$site)
  # glmnet does not converge on genes that lie far from 0. Centring leaves the solution as it is.
  fit <- glmnet(
    scale(cohort[genes], scale = FALSE), y, "cox",
    weights = case_weights(uses), offset = if ("offset" %in% uses) cohort$shift,
    alpha = l1_ratio, lambda = c(0.2, 0.08, 0.03, 0.005), cox.ties = ties,
    control = list(thresh = 1e-20, maxit = 1e6)
  )
  list(alphas = fit$lambda, coefs = unname(as.matrix(fit$beta)))
}

kaplan_meier <- function(uses) {
  fit <- survfit(
    Surv(time, event) ~ 1, cohort, case_weights(uses),
    conf.type = "log-log", robust = FALSE
  )
  list(
    time = fit$time, median = unname(quantile(fit, 0.5)$quantile),
    table = list(
      at_risk = fit$n.risk, events = fit$n.event, censored = fit$n.censor, survival = fit$surv,
      se = fit$surv * fit$std.err, ci_low = fit$lower, ci_high = fit$upper
    )
  )
}

with_strata <- function(term, uses) {
  reformulate(c(term, if ("strata" %in% uses) "strata(site)"), quote(Surv(time, event)))
}

logrank <- function(uses) {
  test <- survdiff(with_strata("grade", uses), cohort)
  list(
    statistic = test$chisq, p = test$pvalue,
    observed = rowSums(cbind(test$obs)), expected = rowSums(cbind(test$exp))
  )
}

c_index <- function(uses) {
  cohort$w <- case_weights(uses)
  concordance(with_strata("round(g1)", uses), cohort, weights = w, reverse = TRUE)$concordance
}

cutpoints <- function(min_fraction) {
  one <- function(gene) {
    x <- cohort[[gene]]
    cuts <- Filter(function(cut) min(sum(x <= cut), sum(x > cut)) >= min_fraction * n, unique(x))
    chi2 <- sapply(cuts, function(cut) survdiff(Surv(time, event) ~ I(x > cut), cohort)$chisq)
    high <- x > cuts[which.max(chi2)]
    ratio <- function(ties) {
      exp(coef(coxph(Surv(time, event) ~ high, cohort, ties = ties, control = strict))[[1]])
    }
    data.frame(
      cutpoint = max(x[!high]), n_low = sum(!high), n_high = sum(high), chi2 = max(chi2),
      p_uncorrected = survdiff(Surv(time, event) ~ high, cohort)$pvalue,
      efron = ratio("efron"), breslow = ratio("breslow")
    )
  }
  as.list(do.call(rbind, lapply(genes, one)))
}

by_setting <- function(ties) {
  lapply(settings, function(uses) {
    list(
      model = model(uses, ties),
      likelihood = likelihood(uses, ties),
      scan = list(alone = scan(NULL, uses, ties), adjusted = scan(c("age", "grade"), uses, ties)),
      path = list("1.0" = path(1, uses, ties), "0.4" = path(0.4, uses, ties))
    )
  })
}

write_json(
  list(
    versions = list(
      R = format(getRversion()),
      survival = format(packageVersion("survival")),
      glmnet = format(packageVersion("glmnet"))
    ),
    horizons = horizons,
    efron = by_setting("efron"),
    breslow = by_setting("breslow"),
    kaplan_meier = lapply(settings[c("plain", "weights")], kaplan_meier),
    logrank = lapply(settings[c("plain", "strata")], logrank),
    cutpoints = list("0.1" = cutpoints(0.1), "0.25" = cutpoints(0.25)),
    concordance = lapply(settings[c("plain", "weights", "strata", "all")], c_index)
  ),
  "results.json",
  digits = I(12), auto_unbox = TRUE, pretty = TRUE, na = "null"
)
