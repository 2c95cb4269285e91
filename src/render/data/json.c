#include "render/data/json.h"

void lw_json_put_list(struct object *parent, const char *key, const struct lw_json_report *report,
                      size_t count, lw_json_fill *fill)
{
    lw_json_open(member(parent, key), '[');
    for (size_t i = 0; i < count && parent->json->out->status == 0; i++) {
        struct object object;
        begin_object(&object, parent->json);
        fill(&object, report, i);
        end_object(&object);
    }
    lw_json_close(parent->json, ']');
}
