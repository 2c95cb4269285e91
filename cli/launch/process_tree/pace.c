#include "cli/launch/process_tree/pace.h"

#define SHORTEST_GAP_NS 1000000
#define PROMPT_SCAN_NS 500e3 /* A scan that costs more stretches the wait in proportion. */

#define PSS_SHARE 0.003
#define PSS_RESERVE_NS 30e6
#define PSS_FIRST_GUESS_NS_A_BYTE 0.006

#define CPU_SPAN_NS 200000000

enum {
    SPAN_TO_BLUR = 20,
    NOTABLE_GROWTH_DIVISOR = 50,
    RESTING_RATE_DIVISOR = 20
};

int64_t cli_pace_scan_gap(int64_t interval_ns, int64_t elapsed_ns, int64_t cost_ns)
{
    int64_t gap = elapsed_ns / 3 > SHORTEST_GAP_NS ? elapsed_ns / 3 : SHORTEST_GAP_NS;
    gap = gap < interval_ns ? gap : interval_ns;
    double stretch = (double)cost_ns / PROMPT_SCAN_NS;
    return stretch > 1 ? (int64_t)((double)gap * stretch) : gap;
}

/* A pass may start once the budget can pay for it. A peak is likeliest where growth has just come
 * to rest, so a pass there may draw on a reserve, and only has to start within the budget. */
bool cli_pace_wants_pss(struct cli_pss_pace *pace, int64_t elapsed_ns, int64_t rss, int64_t grown)
{
    pace->unseen += grown;
    pace->scans++;
    double left_ns = (double)elapsed_ns * PSS_SHARE - (double)pace->spent_ns;
    bool has_settled = pace->unseen > rss / NOTABLE_GROWTH_DIVISOR &&
                       grown <= pace->unseen / pace->scans / RESTING_RATE_DIVISOR;
    double cost_ns = (double)pace->last_cost_ns;
    if (rss > pace->last_rss)
        cost_ns += (double)(rss - pace->last_rss) * PSS_FIRST_GUESS_NS_A_BYTE;
    return rss > 0 && (has_settled ? left_ns > -PSS_RESERVE_NS : left_ns >= cost_ns);
}

void cli_pace_took_pss(struct cli_pss_pace *pace, int64_t rss, int64_t cost_ns)
{
    *pace = (struct cli_pss_pace){
        .spent_ns = pace->spent_ns + cost_ns, .last_cost_ns = cost_ns, .last_rss = rss};
}

static struct lw_series_point cores_between(struct cli_cpu_reading from, struct cli_cpu_reading to)
{
    int64_t covered_ns = to.at_ns - from.at_ns;
    double cores = covered_ns > 0 ? (double)(to.used_ns - from.used_ns) / (double)covered_ns : 0;
    return (struct lw_series_point){to.at_ns, covered_ns, cores, cores};
}

struct lw_series_point cli_pace_cpu_point(struct cli_cpu_pace *pace, struct cli_cpu_reading now)
{
    int64_t blur_ns = pace->held.blur_ns + now.blur_ns;
    if (now.at_ns - pace->held.at_ns < CPU_SPAN_NS + SPAN_TO_BLUR * blur_ns)
        return (struct lw_series_point){0};
    struct lw_series_point point = cores_between(pace->drawn, pace->held);
    *pace = (struct cli_cpu_pace){.drawn = pace->held, .held = now};
    return point;
}

struct lw_series_point cli_pace_last_cpu_point(const struct cli_cpu_pace *pace,
                                               struct cli_cpu_reading end)
{
    return cores_between(pace->drawn, end);
}
