/* The ranks of a job in the JSON report. */
#include "render/data/json.h"

void lw_json_put_over_ranks(struct object *scope, const struct lw_over_ranks *over,
                            size_t rank_count)
{
    if (!rank_count)
        return;
    struct lw_fields fields = {0};
    lw_fields_over_ranks(&fields, over);
    struct object object;
    begin_object(&object, member(scope, "over_ranks"));
    put_fields(&object, &fields);
    if (over->each_ns) {
        lw_json_open(member(&object, "each_ns"), '[');
        for (size_t i = 0; i < rank_count; i++)
            lw_json_rounded(object.json, over->each_ns[i]);
        lw_json_close(object.json, ']');
    }
    end_object(&object);
}

void lw_json_put_ranks(struct object *top, const struct lw_json_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    lw_json_open(member(top, "ranks"), '[');
    for (size_t i = 0; i < profile->rank_count; i++) {
        const struct lw_rank *rank = &profile->ranks[i];
        struct object object;
        begin_object(&object, top->json);
        lw_json_signed(member(&object, "rank"), rank->rank);
        lw_json_string(member(&object, "host"), rank->host);
        lw_json_unsigned(member(&object, "processes"), rank->processes);
        lw_json_rounded(member(&object, "scopes_ns"), rank->scopes_ns);
        end_object(&object);
    }
    lw_json_close(top->json, ']');
}
