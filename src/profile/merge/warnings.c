#include "profile/merge/warnings.h"

#include <inttypes.h>

static const struct {
    const char *code, *one, *many, *rest;
} incidents[LW_INCIDENT_KINDS] = {
    [LW_INCIDENT_STRAY_END] = {"stray_end", "LAPWING_END or LAPWING_NEXT had",
                               "LAPWING_ENDs or LAPWING_NEXTs had",
                               "nothing to end. Pair each with a LAPWING_BEGIN on its thread."},
    [LW_INCIDENT_NULL_NAME] = {"null_name", "null name was", "null names were",
                               "recorded as \"(null)\". Give every scope a name."},
    [LW_INCIDENT_LONG_NAME] = {"long_name", "name was", "names were",
                               "cut at 1024 bytes, and told apart by a hash. Use shorter names."},
    [LW_INCIDENT_TOO_DEEP] = {"too_deep", "call was", "calls were",
                              "nested too deeply to record. Look for a missing LAPWING_END, or "
                              "raise LAPWING_MAX_DEPTH."},
    [LW_INCIDENT_NO_ROOM] = {"no_room", "call was", "calls were",
                             "dropped because the recording was full. Use fewer distinct names, "
                             "or raise LAPWING_MEMORY_LIMIT and any ulimit -v."},
    [LW_INCIDENT_REENTERED] =
        {"reentered", "call was", "calls were",
         "dropped for interrupting Lapwing on its own thread, as a signal "
         "handler can, or for coming after a jump out of Lapwing or after a "
         "thread's destructors. Time that work elsewhere for an exact count."},
    [LW_INCIDENT_CLOCK_JUMP] =
        {"clock_jump", "call was", "calls were",
         "cut short, or given no time, because the cycle counter jumped. Set "
         "LAPWING_CYCLE_COUNTER=0."},
    [LW_INCIDENT_BAD_VALUE] =
        {"bad_value", "value was", "values were",
         "left out for being NaN, infinite or a negative duration. Record finite "
         "numbers, and give an interval's start first."},
    [LW_INCIDENT_FUTURE_STAMP] = {"bad_value", "stamp for LAPWING_SINCE was",
                                  "stamps for LAPWING_SINCE were",
                                  "in the future, and taken as now. Get stamps from "
                                  "lapwing_now_ns."},
    [LW_INCIDENT_STRAY_RANGE_END] = {"stray_range_end", "NVTX pop or end had",
                                     "NVTX pops or ends had",
                                     "no range to close. Pop on the thread and in the domain that "
                                     "pushed, and end each range once."},
    [LW_INCIDENT_RANGE_OVERLAP] =
        {"range_overlap", "NVTX range", "NVTX ranges",
         "overlapped another range or scope without nesting. Each has "
         "its true time where it began, and a parent's total is raised to hold a child that "
         "outlasted it. For exact self times, use nvtxRangeStart for such work."},
    [LW_INCIDENT_LOST_SCOPE] =
        {"lost_scope", "scope", "scopes",
         "ended out of turn, too late for the start to be found, and stayed open with no time. "
         "Use a span for work that waits so long, or outlives its thread."},
    [LW_INCIDENT_LOST_PHASE] =
        {"lost_phase", "run of a phase was", "runs of phases were",
         "kept only as a scope, for ending out of turn or on another thread. End each "
         "LAPWING_PHASE on its thread, before the phase around it."},
    [LW_INCIDENT_MERGED_NAMES] =
        {"merged_names", "time, a pattern", "times, a pattern",
         "had too many names, so the later ones share a row that is marked \"(merged)\". No call "
         "was lost. Raise LAPWING_MAX_NAMES to keep more apart."},
};

void lw_finish_warnings(struct lw_builder *builder)
{
    uint64_t missing = builder->missing_ends;
    if (missing)
        lw_builder_warn(builder, "missing_end",
                        "%" PRIu64 " %s\"%.200s\"%s never ended, and %s as open. Add the missing "
                        "LAPWING_END, or use LAPWING_SCOPE.",
                        missing, missing == 1 ? "call of " : "calls, such as ",
                        builder->missing_end_name, missing == 1 ? "" : ",",
                        missing == 1 ? "counts" : "count");
    if (builder->profile->timeline.lost)
        lw_builder_warn(builder, "timeline_full",
                        "The timeline was full and lost %" PRIu64 " of its events, oldest first; "
                        "the statistics are whole. To keep more, give --timeline or "
                        "LAPWING_TIMELINE a larger size.",
                        builder->profile->timeline.lost);
    for (size_t i = 0; i < LW_INCIDENT_KINDS; i++) {
        uint64_t count = builder->incidents[i];
        const char *rest = incidents[i].rest;
        if (i == LW_INCIDENT_NO_ROOM && builder->file_failed)
            rest = "dropped because the recording could not grow. The warning above says why.";
        if (count)
            lw_builder_warn(builder, incidents[i].code, "%" PRIu64 " %s %s", count,
                            count == 1 ? incidents[i].one : incidents[i].many, rest);
    }
}
