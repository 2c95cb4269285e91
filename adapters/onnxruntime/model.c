#include "model.h"

#include "session.h"
#include "status.h"
#include "threads.h"

#include "api/private.h"

#include <inttypes.h>

static void record_number(const char *key, uint64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    lapwing_private_fact(key, digits);
}

static void record_options(const struct cli_bench_options *options)
{
    lapwing_private_fact("model", options->model);
    runtime_record();
    lapwing_private_fact("provider", options->provider);
    uint64_t threads = options->threads ? options->threads : (uint64_t)threads_within_limits();
    if (threads)
        record_number("threads", threads);
    else
        lapwing_private_fact("threads", "runtime's default");
    if (options->optimize != CLI_OPTIMIZE_ALL)
        lapwing_private_fact("optimize", cli_optimize_name(options->optimize));
    for (size_t i = 0; i < options->setting_count; i++) {
        const struct cli_setting *setting = &options->settings[i];
        if (setting->kind != CLI_SETTING_PROVIDER && setting->kind != CLI_SETTING_SESSION)
            continue;
        struct text key = {0};
        text_add(&key, "%s %s", setting->kind == CLI_SETTING_PROVIDER ? "provider" : "option",
                 setting->name);
        lapwing_private_fact(key.bytes, setting->value);
    }
    record_number("seed", options->seed);
}

bool model_open(struct model *model, const struct cli_bench_options *options, const char *candidate)
{
    *model = (struct model){.options = options, .environment = runtime_environment()};
    if (model->environment)
        model->session_options = session_options_create(options);
    if (!model->session_options)
        return false;
    lapwing_private_candidate(candidate);
    record_options(options);
    return true;
}

void model_close(struct model *model)
{
    inputs_free(&model->inputs);
    ort->ReleaseIoBinding(model->binding);
    ort->ReleaseMemoryInfo(model->host_memory);
    ort->ReleaseRunOptions(model->run_options);
    ort->ReleaseSession(model->session);
    ort->ReleaseSessionOptions(model->session_options);
    ort->ReleaseEnv(model->environment);
}

bool model_load(struct model *model)
{
    model->session =
        session_create(model->environment, model->options->model, model->session_options);
    return model->session != NULL;
}

bool model_prepare(struct model *model)
{
    return runtime_ok(ort->CreateIoBinding(model->session, &model->binding)) &&
           runtime_ok(ort->CreateRunOptions(&model->run_options)) &&
           runtime_ok(ort->CreateCpuMemoryInfo(OrtArenaAllocator, OrtMemTypeDefault,
                                               &model->host_memory)) &&
           inputs_bind(&model->inputs, model->session, model->binding, model->options) &&
           model_reset(model);
}

bool model_run(const struct model *model)
{
    OrtStatus *status = ort->RunWithBinding(model->session, model->run_options, model->binding);
    if (status && (strstr(ort->GetErrorMessage(status), "Failed to allocate") ||
                   strstr(ort->GetErrorMessage(status), "bad_alloc")))
        status_advise("the model ran out of memory: try smaller inputs with --dim or --shape, or "
                      "a smaller --range for an input that holds sizes");
    return runtime_ok(status);
}

/* Outputs land in host memory, so a run on a device is over when it returns. Binding them again
 * frees the last run's, which the runtime would otherwise reuse even where a shape has changed. */
bool model_reset(const struct model *model)
{
    OrtAllocator *allocator;
    size_t count = 0;
    bool ok = runtime_ok(ort->GetAllocatorWithDefaultOptions(&allocator)) &&
              runtime_ok(ort->SessionGetOutputCount(model->session, &count));
    for (size_t i = 0; ok && i < count; i++) {
        char *name;
        if (!runtime_ok(ort->SessionGetOutputName(model->session, i, allocator, &name)))
            return false;
        ok = runtime_ok(ort->BindOutputToDevice(model->binding, name, model->host_memory));
        allocator->Free(allocator, name);
    }
    return ok;
}
