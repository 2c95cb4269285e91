#include "stats/verdict.h"

#include <math.h>

/* An interval narrows with the root of the runs. Once it reaches no further than half the
 * tolerance it must give a verdict; a larger difference is proved sooner. */
static double runs_for_verdict(double value, double reach, size_t runs, double tolerance)
{
    double enough = fmax(fabs(value) * 0.7, tolerance / 2);
    double needed = ceil((double)runs * pow(reach / enough, 2));
    return isfinite(needed) ? fmax(needed, (double)runs + 1) : NAN;
}

struct lw_ratio lw_ratio_judge(struct lw_estimate log_ratio, size_t runs, double tolerance,
                               double alpha)
{
    struct lw_interval logs = lw_estimate_interval(log_ratio, alpha);
    struct lw_ratio result = {LW_VERDICT_INCONCLUSIVE, exp(log_ratio.value), exp(logs.low),
                              exp(logs.high), NAN};
    double bound = log1p(tolerance);
    if (result.low >= 1 / (1 + tolerance) && result.high <= 1 + tolerance)
        result.verdict = LW_VERDICT_SAME;
    else if (result.low > 1)
        result.verdict = LW_VERDICT_SLOWER;
    else if (result.high < 1)
        result.verdict = LW_VERDICT_FASTER;
    else
        result.runs_needed =
            runs_for_verdict(log_ratio.value, logs.high - log_ratio.value, runs, bound);
    return result;
}

const char *lw_verdict_name(enum lw_verdict verdict)
{
    static const char *const names[] = {[LW_VERDICT_INCONCLUSIVE] = "inconclusive",
                                        [LW_VERDICT_SAME] = "same",
                                        [LW_VERDICT_FASTER] = "faster",
                                        [LW_VERDICT_SLOWER] = "slower"};
    return names[verdict];
}
