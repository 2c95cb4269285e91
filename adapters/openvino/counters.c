#include "counters.h"

#include "api.h"
#include "run_times.h"

#include "worker/status.h"

#include "base/array.h"

#include <stdlib.h>

static bool keep_reading(struct counters *counters, const lw_ov_counters *list)
{
    if (counters->runs && list->size != counters->nodes.size)
        return STATUS_FAIL("OpenVINO lists other nodes from run to run, so they cannot be timed: "
                           "leave out --operators");
    int64_t *reading = calloc(list->size + 1, sizeof *reading);
    int64_t **kept = reading ? (int64_t **)LW_PUSH(counters->readings, counters->runs) : NULL;
    if (!kept) {
        free(reading);
        return STATUS_FAIL("out of memory");
    }
    for (size_t i = 0; i < list->size; i++)
        if (list->profiling_infos[i].status == LW_OV_EXECUTED)
            reading[i] = list->profiling_infos[i].real_time;
    *kept = reading;
    return true;
}

bool counters_read(struct counters *counters, const struct ov_infer_request *request)
{
    lw_ov_counters list;
    if (!openvino_ok(ov.infer_request_get_profiling_info(request, &list)))
        return false;
    bool ok = keep_reading(counters, &list);
    if (ok && counters->runs == 1)
        counters->nodes = list;
    else
        ov.profiling_info_list_free(&list);
    return ok;
}

/* `times_ns` has each node's runs together. */
static bool add_runs(const struct counters *counters, const int64_t *times_ns,
                     struct operator_events *events)
{
    int64_t now_ns = 0;
    for (size_t run = 0; run < counters->runs; run++) {
        int64_t start_ns = ++now_ns;
        for (size_t i = 0; i < counters->nodes.size; i++) {
            if (!counters->readings[counters->runs - 1][i])
                continue;
            const lw_ov_counter *node = &counters->nodes.profiling_infos[i];
            int64_t length_ns = times_ns[i * counters->runs + run];
            if (!operator_events_add(events, (struct operator_event){.start_ns = now_ns,
                                                                     .length_ns = length_ns,
                                                                     .node = node->node_name,
                                                                     .type = node->node_type}))
                return false;
            now_ns += length_ns;
        }
        if (!operator_events_add(events, (struct operator_event){.start_ns = start_ns,
                                                                 .length_ns = now_ns - start_ns}))
            return false;
    }
    return true;
}

bool counters_list_events(const struct counters *counters, struct operator_events *events)
{
    size_t runs = counters->runs;
    int64_t *averages_us = calloc(runs + 1, sizeof *averages_us);
    int64_t *times_ns = calloc(runs * counters->nodes.size + 1, sizeof *times_ns);
    bool ok = averages_us && times_ns;
    for (size_t i = 0; ok && i < counters->nodes.size; i++) {
        for (size_t run = 0; run < runs; run++)
            averages_us[run] = counters->readings[run][i];
        run_times_from_averages(averages_us, runs, times_ns + i * runs);
    }
    ok = ok && add_runs(counters, times_ns, events);
    free(averages_us);
    free(times_ns);
    return ok || STATUS_FAIL("out of memory");
}

void counters_free(struct counters *counters)
{
    for (size_t run = 0; run < counters->runs; run++)
        free(counters->readings[run]);
    free((void *)counters->readings);
    if (counters->nodes.profiling_infos)
        ov.profiling_info_list_free(&counters->nodes);
}
