#include "worker/model.h"

#include "worker/status.h"

#include "api/private.h"

#include <inttypes.h>

void model_record_number(const char *key, uint64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    lapwing_private_fact(key, digits);
}

static void record_settings(const struct worker_settings *settings,
                            const struct runtime_facts *facts)
{
    lapwing_private_fact("model", settings->model);
    lapwing_private_fact("backend", facts->backend.bytes);
    if (*facts->library)
        lapwing_private_fact("library", facts->library);
    if (settings->provider)
        lapwing_private_fact("provider", settings->provider);
    if (settings->optimize != WORKER_OPTIMIZE_ALL)
        lapwing_private_fact("optimize", worker_optimize_name(settings->optimize));
    for (size_t i = 0; i < settings->count; i++) {
        const struct worker_setting *setting = &settings->items[i];
        if (setting->kind != WORKER_SETTING_PROVIDER && setting->kind != WORKER_SETTING_SESSION)
            continue;
        struct text key = {0};
        text_add(&key, "%s %s", setting->kind == WORKER_SETTING_PROVIDER ? "provider" : "option",
                 setting->name);
        lapwing_private_fact(key.bytes, setting->value);
    }
    if (!runtime.tokens)
        model_record_number("seed", settings->seed);
}

bool model_open(struct model *model, const struct worker_settings *settings)
{
    if (settings->times_operators && !runtime.operators)
        return STATUS_FAIL("%s cannot time its operators: leave out --operators", runtime.name);
    struct runtime_facts facts = {0};
    struct session *session = runtime.open(settings, &facts);
    if (!session)
        return false;
    *model = (struct model){settings, session, facts.uses_device, {.settings = settings}};
    lapwing_private_candidate(settings->candidate);
    record_settings(settings, &facts);
    return true;
}

void model_close(struct model *model)
{
    inputs_free(&model->inputs);
    runtime.close(model->session);
}
