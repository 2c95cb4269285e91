/* The JSON report's `barriers`. */
#include "render/data/json.h"

static void put_participant(struct lw_json *json, const struct lw_barrier *barrier, size_t index)
{
    struct lw_fields fields = {0};
    struct object object;
    lw_fields_of_participant(&fields, barrier, &barrier->participants[index]);
    begin_object(&object, json);
    put_fields(&object, &fields);
    end_object(&object);
}

static void put_loss(struct lw_json *json, const struct lw_json_report *report,
                     const struct lw_barrier_loss *loss)
{
    struct object object;
    begin_object(&object, json);
    lw_json_rounded(member(&object, "excess_ns"), loss->ns);
    lw_json_put_scope_link(&object, report, loss->scope);
    end_object(&object);
}

static void put_barrier(struct lw_json *json, const struct lw_json_report *report,
                        const struct lw_barrier *barrier)
{
    size_t listed = lw_view_participants(report->asked, barrier, SIZE_MAX);
    struct lw_fields fields = {0};
    struct object object;
    lw_fields_of_barrier(&fields, barrier);
    begin_object(&object, json);
    put_fields(&object, &fields);
    lw_json_bool(member(&object, "of_ranks"), barrier->of_ranks);
    if (barrier->late)
        lw_json_signed(member(&object, "suspect"), barrier->participants[barrier->suspect].id);
    if (lw_barrier_straggler(barrier) && barrier->loss.ns > 0)
        put_loss(member(&object, "loss"), report, &barrier->loss);
    lw_json_open(member(&object, "awaited"), '[');
    for (size_t i = 0; i < barrier->awaited_count; i++)
        lw_json_signed(json, barrier->awaited[i]);
    lw_json_close(json, ']');
    lw_json_open(member(&object, "participants"), '[');
    for (size_t i = 0; i < listed; i++)
        put_participant(json, barrier, i);
    lw_json_close(json, ']');
    end_object(&object);
}

void lw_json_put_barriers(struct object *top, const struct lw_json_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    lw_json_open(member(top, "barriers"), '[');
    for (size_t i = 0; i < profile->barrier_count; i++) {
        const struct lw_barrier *barrier = &profile->barriers[i];
        if (lw_view_has_barrier(report->asked, barrier))
            put_barrier(top->json, report, barrier);
    }
    lw_json_close(top->json, ']');
}
