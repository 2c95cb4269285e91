/* The figures of GPUs, and of the work that ran on them. */
#include "render/data/figures.h"

#include "render/data/reasons.h"

const char *const lw_work_kinds[] = {[LW_WORK_COMPUTE] = "compute",
                                     [LW_WORK_COMMUNICATION] = "communication",
                                     [LW_WORK_COPY] = "copy",
                                     [LW_WORK_FILL] = "fill"};

static void add_known(struct lw_fields *fields, const char *key, const char *text,
                      const char *reason)
{
    if (*text)
        lw_fields_text(fields, key, text);
    else
        lw_fields_none(fields, key, reason);
}

static void add_if(struct lw_fields *fields, const char *key, int64_t number)
{
    if (number >= 0)
        lw_fields_count(fields, key, (uint64_t)number);
    else
        lw_fields_none(fields, key, NULL);
}

static void add_unknown(struct lw_fields *fields, const struct lw_figure_spec *table,
                        const char *reason)
{
    for (const struct lw_figure_spec *spec = table; spec->key; spec++)
        lw_fields_none(fields, spec->key, reason);
}

void lw_fields_of_gpu(struct lw_fields *fields, const struct lw_gpu *gpu)
{
    static const char *const of_process[] = {"process", "rank", "pid", "streams"};
    add_known(fields, "uuid", gpu->uuid, "NVIDIA's driver did not give it");
    add_known(fields, "name", gpu->name, "NVIDIA's driver did not give it");
    lw_fields_text(fields, "host", gpu->host);
    lw_fields_count(fields, "index", (uint32_t)gpu->index);
    add_if(fields, "mig_index", gpu->instance);
    lw_fields_of_figures(fields, lw_gpu_figures, gpu, NULL);
    lw_fields_flag(fields, "traced", false);
    for (size_t i = 0; i < sizeof of_process / sizeof *of_process; i++)
        lw_fields_none(fields, of_process[i], LW_UNTRACED_GPU_REASON);
    add_unknown(fields, lw_device_figures, LW_UNTRACED_GPU_REASON);
}

void lw_fields_of_device(struct lw_fields *fields, const struct lw_device *device,
                         const struct lw_process *process)
{
    lw_fields_none(fields, "uuid", LW_NOT_IN_TRACE_REASON);
    add_known(fields, "name", device->name, "the trace does not name it");
    lw_fields_text(fields, "host", process->host);
    lw_fields_count(fields, "index", (uint32_t)device->index);
    lw_fields_none(fields, "mig_index", NULL);
    add_unknown(fields, lw_gpu_figures, LW_NOT_IN_TRACE_REASON);
    lw_fields_flag(fields, "traced", true);
    lw_fields_count(fields, "process", device->process);
    add_if(fields, "rank", process->rank);
    add_if(fields, "pid", process->pid);
    lw_fields_count(fields, "streams", device->streams);
    lw_fields_of_figures(fields, lw_device_figures, device, NULL);
}

void lw_fields_of_work(struct lw_fields *fields, const struct lw_device_work *work)
{
    static const char *const keys[] = {"p50_ns", "p90_ns", "p99_ns"};
    const struct lw_summary *time = &work->time;
    const char *reason = lw_time_reason(time);
    lw_fields_text(fields, "name", work->name);
    lw_fields_text(fields, "kind", lw_work_kinds[work->kind]);
    lw_fields_count(fields, "count", time->count);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "total_ns", time->total, reason);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "min_ns", time->min, reason);
    lw_fields_percentiles(fields, LW_FIELD_ROUNDED, keys, lw_summary_spread(time), reason);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "max_ns", time->max, reason);
}

void lw_fields_of_launches(struct lw_fields *fields, const struct lapwing_profile *profile,
                           const struct lw_scope *scope)
{
    if (profile->work_count)
        lw_fields_of_figures(fields, lw_launch_figures, scope, NULL);
}
