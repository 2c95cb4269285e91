#include "cli/import/skipped.h"

#include "cli/memory.h"

#include "render/document/units.h"

static const struct {
    const char *one, *many;
} words[SKIP_REASONS] = {
    [SKIP_FLOW] = {"end of a flow arrow", "ends of flow arrows"},
    [SKIP_DEVICE_MARK] = {"annotation or wait on a GPU's track",
                          "annotations and waits on GPUs' tracks"},
    [SKIP_PROFILER_MARK] = {"mark of the profiler's own", "marks of the profiler's own"},
    [SKIP_SUMMARY] = {"total that repeats other events", "totals that repeat other events"},
    [SKIP_OBJECT] = {"event of an object or a memory dump", "events of objects and memory dumps"},
    [SKIP_SAMPLE] = {"event of stack samples", "events of stack samples"},
    [SKIP_STRAY_END] = {"end with no beginning", "ends with no beginning"},
    [SKIP_BAD_TIME] = {"event with a missing or impossible time",
                       "events with a missing or impossible time"},
    [SKIP_BAD_VALUE] = {"counter value that could not be used",
                        "counter values that could not be used"},
    [SKIP_UNKNOWN] = {"item with no known \"ph\"", "items with no known \"ph\""},
};

char *skipped_list(const struct skipped *skipped, enum skip_reason first, enum skip_reason end)
{
    char *list = NULL;
    for (enum skip_reason reason = first; reason < end; reason++) {
        uint64_t count = skipped->counts[reason];
        if (!count)
            continue;
        char *longer = memory_format("%s%s%s %s", list ? list : "", list ? ", " : "",
                                     lw_units_count(count).text,
                                     count == 1 ? words[reason].one : words[reason].many);
        free(list);
        list = longer;
    }
    return list;
}
