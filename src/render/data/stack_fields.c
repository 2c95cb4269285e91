/* The figures of sampled stacks. */
#include "render/data/figures.h"

const char *const lw_activities[LW_ACTIVITIES] = {
    [LW_RUNNING] = "running",   [LW_WAITS_SLEEP] = "sleep",   [LW_WAITS_LOCK] = "lock",
    [LW_WAITS_READ] = "read",   [LW_WAITS_WRITE] = "write",   [LW_WAITS_POLL] = "poll",
    [LW_WAITS_CHILD] = "child", [LW_WAITS_SIGNAL] = "signal", [LW_WAITS_DISK] = "disk",
    [LW_WAITS_OTHER] = "other"};

const char *const lw_function_kinds[LW_FUNCTION_KINDS] = {[LW_FUNCTION_NATIVE] = "native",
                                                          [LW_FUNCTION_PYTHON] = "python",
                                                          [LW_FUNCTION_JIT] = "jit",
                                                          [LW_FUNCTION_CUT] = "cut"};

#define NO_DEBUG_INFORMATION "the code has no debug information"

void lw_fields_of_line(struct lw_fields *fields, const char *file, uint32_t line)
{
    if (*file)
        lw_fields_text(fields, "file", file);
    else
        lw_fields_none(fields, "file", NO_DEBUG_INFORMATION);
    if (line)
        lw_fields_count(fields, "line", line);
    else
        lw_fields_none(fields, "line", *file ? "its line was not kept" : NO_DEBUG_INFORMATION);
}

void lw_fields_of_function(struct lw_fields *fields, const struct lw_function *function)
{
    lw_fields_text(fields, "name", function->name);
    lw_fields_of_figures(fields, lw_function_figures, function,
                         "the saved report does not have it");
    lw_fields_text(fields, "kind", lw_function_kinds[function->kind]);
    lw_fields_text(fields, "module", *function->module ? function->module : NULL);
    lw_fields_of_line(fields, function->file, function->line);
}

void lw_fields_of_sampling(struct lw_fields *fields, const struct lw_sampling *sampling)
{
    lw_fields_count(fields, "rate_hz", sampling->rate_hz);
    lw_fields_of_figures(fields, lw_sampling_figures, sampling,
                         "the saved report does not have it");
}
