#include "worker/predictions.h"

#include "worker/runtime.h"
#include "worker/shared_file.h"
#include "worker/status.h"

#include "api/private.h"
#include "stats/runs.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A softmax's parts. A logit of minus infinity rules its token out. */
struct distribution {
    const float *logits;
    size_t top;
    double log_sum; /* Of the logits' exponentials. Not finite if the logits make no sense. */
};

static struct distribution distribution_of(const float *logits, size_t count)
{
    size_t top = 0;
    for (size_t i = 1; i < count; i++)
        if (logits[i] > logits[top])
            top = i;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += exp((double)logits[i] - logits[top]);
    return (struct distribution){logits, top, logits[top] + log(sum)};
}

static double divergence_of(const struct distribution *base, const struct distribution *own,
                            size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double log_base = base->logits[i] - base->log_sum, log_own = own->logits[i] - own->log_sum;
        double chance = exp(log_base);
        if (chance > 0)
            sum += chance * (log_base - log_own);
    }
    return sum < 0 ? 0 : sum; /* Only rounding makes it negative. */
}

static off_t offset_of(const struct prediction_text *text, size_t position)
{
    return (off_t)(sizeof *text + position * text->vocabulary_size * sizeof(float));
}

bool predictions_save(struct session *session, int file)
{
    struct prediction_text text = {0};
    bool ok = runtime.predictions->start(session, &text) &&
              shared_file_write(file, &text, sizeof text, 0, "predictions");
    for (size_t at = 0; ok && at < PREDICTION_POSITIONS; at++) {
        const float *logits = runtime.predictions->next(session, text.tokens[at]);
        ok = logits && shared_file_write(file, logits, text.vocabulary_size * sizeof *logits,
                                         offset_of(&text, at), "predictions");
    }
    return ok;
}

static bool record_unknown(const char *reason)
{
    struct lw_predictions_record record = {0};
    snprintf(record.unknown, sizeof record.unknown, "%.199s", reason);
    lapwing_private_predictions(&record);
    return true;
}

/* `base_logits` has room for one position's. */
static bool measure(struct session *session, const struct prediction_text *text, int file,
                    float *base_logits)
{
    struct lw_predictions_record record = {.positions = PREDICTION_POSITIONS};
    double divergences[PREDICTION_POSITIONS];
    size_t count = text->vocabulary_size;
    for (size_t at = 0; at < PREDICTION_POSITIONS; at++) {
        const float *logits = runtime.predictions->next(session, text->tokens[at]);
        if (!logits || !shared_file_read(file, base_logits, count * sizeof *logits,
                                         offset_of(text, at), "predictions"))
            return false;
        struct distribution base = distribution_of(base_logits, count);
        struct distribution own = distribution_of(logits, count);
        if (!isfinite(base.log_sum))
            return record_unknown("the first candidate's logits hold a NaN or an infinity");
        if (!isfinite(own.log_sum))
            return record_unknown("its logits hold a NaN or an infinity");
        divergences[at] = divergence_of(&base, &own, count);
        if (!isfinite(divergences[at]))
            return record_unknown("it rules out a token that the first candidate allows");
        record.agreeing += base.top == own.top;
        record.mean_divergence += divergences[at] / PREDICTION_POSITIONS;
        record.largest_divergence = fmax(record.largest_divergence, divergences[at]);
    }
    struct lw_run_figures figures;
    if (!lw_times_summarize(divergences, PREDICTION_POSITIONS, &figures))
        return STATUS_FAIL("out of memory");
    record.median_divergence = figures.p50;
    lapwing_private_predictions(&record);
    return true;
}

bool predictions_compare(struct session *session, int file)
{
    struct prediction_text base, own = {0};
    if (!shared_file_read(file, &base, sizeof base, 0, "predictions") ||
        !runtime.predictions->start(session, &own))
        return false;
    if (own.vocabulary_size != base.vocabulary_size) {
        struct text why = {0};
        text_add(&why, "its vocabulary has %" PRIu64 " tokens, and the first candidate's %" PRIu64,
                 own.vocabulary_size, base.vocabulary_size);
        return record_unknown(why.bytes);
    }
    if (own.vocabulary_hash != base.vocabulary_hash)
        return record_unknown("its vocabulary has other tokens than the first candidate's");
    float *base_logits = calloc(base.vocabulary_size, sizeof *base_logits);
    bool ok =
        base_logits ? measure(session, &base, file, base_logits) : STATUS_FAIL("out of memory");
    free(base_logits);
    return ok;
}
