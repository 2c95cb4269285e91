/* The JSON report's `gpus`, `kernels` and `copies`. */
#include "render/data/json.h"
#include "render/data/reasons.h"

static void put_gap(struct lw_json *json, const struct lw_json_report *report,
                    const struct lw_idle_gap *gap)
{
    struct object object;
    begin_object(&object, json);
    lw_json_signed(member(&object, "start_ns"), gap->start_ns);
    lw_json_rounded(member(&object, "length_ns"), gap->length_ns);
    lw_json_put_scope_link(&object, report, gap->scope);
    put_rounded(&object, "scope_ns", gap->scope_ns, LW_HIDDEN_SCOPE_REASON);
    lw_json_bool(member(&object, "was_queued"), gap->was_queued);
    end_object(&object);
}

static void fill_gpu(struct object *object, const struct lw_json_report *report, size_t index)
{
    const struct lapwing_profile *profile = report->profile;
    struct lw_fields fields = {0};
    if (index < profile->gpu_count) {
        lw_fields_of_gpu(&fields, &profile->gpus[index]);
        lw_fields_none(&fields, "idle_gaps", LW_UNTRACED_GPU_REASON);
        put_fields(object, &fields);
        return;
    }
    const struct lw_device *device = &profile->devices[index - profile->gpu_count];
    lw_fields_of_device(&fields, device, &profile->processes[device->process]);
    put_fields(object, &fields);
    lw_json_open(member(object, "idle_gaps"), '[');
    for (size_t i = 0; i < device->gap_count; i++)
        put_gap(object->json, report, &device->gaps[i]);
    lw_json_close(object->json, ']');
}

void lw_json_put_gpus(struct object *top, const struct lw_json_report *report)
{
    lw_json_put_list(top, "gpus", report,
                     report->profile->gpu_count + report->profile->device_count, fill_gpu);
}

static void put_work(struct lw_json *json, const struct lapwing_profile *profile, bool of_kernels)
{
    lw_json_open(json, '[');
    for (size_t i = 0; i < profile->work_count && json->out->status == 0; i++) {
        const struct lw_device_work *work = &profile->work[i];
        if (lw_work_is_kernel(work) != of_kernels)
            continue;
        struct lw_fields fields = {0};
        lw_fields_of_work(&fields, work);
        struct object object;
        begin_object(&object, json);
        put_fields(&object, &fields);
        lw_json_put_histogram(&object, &work->time);
        end_object(&object);
    }
    lw_json_close(json, ']');
}

void lw_json_put_work(struct object *top, const struct lw_json_report *report)
{
    put_work(member(top, "kernels"), report->profile, true);
    put_work(member(top, "copies"), report->profile, false);
}
