/* Uses every macro, with literals and with arguments that have side effects. Valid C and C++. */
#include <lapwing/lapwing.h>

static int evaluated;

static const char *name(void)
{
    evaluated++;
    return "made at run time";
}

static int value(void)
{
    return ++evaluated;
}

/* Its parameters are used by the macros alone, which must not make them look unused. */
static void literals(const char *dynamic, size_t depth, float load)
{
    LAPWING_PHASE("a literal name");
    LAPWING_SCOPE("a literal name");
    LAPWING_SCOPE_DYNAMIC(dynamic);
    LAPWING_SCOPE_SAMPLED("a literal name", 64);
    LAPWING_COUNTER("a literal name", depth);
    LAPWING_COUNTER("a literal name", load);
    LAPWING_LAP("a literal name", depth);
    LAPWING_INSTANT("a literal name");
    LAPWING_GPU_RANGE("a literal name", dynamic);
    LAPWING_SCOPE_WITH(dynamic, LAPWING_IN_SET("a literal name"));
    LAPWING_SCOPE_WITH("a literal name", LAPWING_THRESHOLD(INT64_MAX, dynamic), LAPWING_SINCE(0));
    LAPWING_BEGIN("a literal name");
    if (depth)
        LAPWING_NEXT("a literal name");
    else
        LAPWING_COUNTER("a literal name", 0.5);
    LAPWING_END();
}

static void side_effects(void)
{
    LAPWING_PHASE(name());
    LAPWING_SCOPE(name());
    LAPWING_SCOPE_DYNAMIC(name());
    LAPWING_SCOPE_SAMPLED(name(), 2);
    LAPWING_COUNTER(name(), value());
    LAPWING_BEGIN(name());
    LAPWING_NEXT(name());
    LAPWING_END();
    LAPWING_LAP(name(), value());
    LAPWING_INSTANT(name());
    LAPWING_SCOPE_WITH(name(), LAPWING_IN_SET(name()), LAPWING_SINCE(value()),
                       LAPWING_THRESHOLD(-value(), name()));
    LAPWING_TIMING(int first = value(), second = value(); evaluated += second - first;)
}

static void binding_calls(void)
{
    const lapwing_name *interned = lapwing_name_get("interned");
    lapwing_phase *phase = lapwing_phase_begin(interned);
    lapwing_scope_exit(lapwing_scope_enter(interned));
    lapwing_call call;
    if (lapwing_call_begin(&call, interned))
        lapwing_call_switch(&call);
    lapwing_call_turn(&call, 0);
    lapwing_call_move(&call, 0);
    lapwing_call_end(&call, 0);
    const int64_t since_ns = 1;
    lapwing_call_end_late(&call, 0, &since_ns, 1);
    lapwing_phase_end(phase);
    lapwing_counter_set(interned, 1);
    lapwing_fact_set("key", "value");
}

/* The calls that need no library once they are compiled out. */
static int calls(void)
{
    lapwing_mark mark = lapwing_scope_mark();
    lapwing_stat *stat = lapwing_stat_get("set", "durations");
    lapwing_stopwatch watch = LAPWING_STOPWATCH_INIT;
    lapwing_stopwatch_start(&watch);
    lapwing_span span = lapwing_span_begin(stat);
    lapwing_span_end(&span);
    lapwing_stat_add_duration(stat, lapwing_stopwatch_stop(&watch));
    lapwing_stat_add_interval(stat, 0, lapwing_now_ns());
    lapwing_stat_add_value(lapwing_stat_get("set", "values"), 0.5);
    lapwing_scope_unwind(mark);
    lapwing_barrier *barrier = lapwing_barrier_get("set", "barrier", 2);
    lapwing_barrier_arrive(barrier, 0, 0);
    lapwing_barrier_arrive_at(barrier, 1, 0, lapwing_now_ns());
    lapwing_barrier_add_duration(lapwing_barrier_get("set", "work", 2), 0, 0, 1);
    lapwing_barrier_reset(barrier, LAPWING_OPEN_ROUND_CLEAR);
    int error = lapwing_timeline_start(0) | lapwing_stat_reset("set", "values") |
                lapwing_stat_remove("set", "values");
    lapwing_timeline_stop();
    lapwing_timeline_clear();
    lapwing_reset();
    return error;
}

int main(void)
{
#ifndef LAPWING_DISABLE
    lapwing_phase_options options = LAPWING_INIT(lapwing_phase_options);
    if (options.size != sizeof options || options.runs != 0)
        return 1;
#endif
    literals("dynamic", 1, 0.5F);
    side_effects();
    binding_calls();
    printf("%d arguments evaluated\n", evaluated);
    return calls();
}
