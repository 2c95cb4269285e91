/* The worker of `lapwing bench`: runs one model through the four phases, under a recording. */
#include "inputs.h"
#include "session.h"
#include "status.h"

#include "api/private.h"

#include <lapwing/phase.h>

#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

struct model {
    const struct cli_bench_options *options;
    OrtEnv *environment;
    OrtSessionOptions *session_options;
    OrtSession *session;
    OrtIoBinding *binding;
    OrtRunOptions *run_options;
    OrtMemoryInfo *host_memory;
    struct inputs inputs;
    struct text advice; /* For a run that fails. */
};

static int load(void *context, uint64_t iteration)
{
    struct model *model = context;
    (void)iteration;
    model->session =
        session_create(model->environment, model->options->model, model->session_options);
    return !model->session;
}

/* Outputs land in host memory, so a run on a device is over when it returns. Binding them again
 * frees the last run's, which the runtime would otherwise reuse even where a shape has changed. */
static bool bind_outputs(const struct model *model)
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

static int prepare(void *context, uint64_t iteration)
{
    struct model *model = context;
    (void)iteration;
    bool ok = runtime_ok(ort->CreateIoBinding(model->session, &model->binding)) &&
              runtime_ok(ort->CreateRunOptions(&model->run_options)) &&
              runtime_ok(ort->CreateCpuMemoryInfo(OrtArenaAllocator, OrtMemTypeDefault,
                                                  &model->host_memory)) &&
              inputs_bind(&model->inputs, model->session, model->binding, model->options) &&
              bind_outputs(model);
    return !ok;
}

static int infer(void *context, uint64_t iteration)
{
    const struct model *model = context;
    (void)iteration;
    OrtStatus *status = ort->RunWithBinding(model->session, model->run_options, model->binding);
    if (status && (strstr(ort->GetErrorMessage(status), "Failed to allocate") ||
                   strstr(ort->GetErrorMessage(status), "bad_alloc")))
        status_advise("the model ran out of memory: try smaller inputs with --dim or --shape, or "
                      "a smaller --range for an input that holds sizes");
    return !runtime_ok(status);
}

static int after_inference(void *context, uint64_t iteration)
{
    status_progress(iteration + 1);
    return !bind_outputs(context);
}

static bool run_phase(const char *name, lapwing_phase_callback callback, uint64_t runs,
                      lapwing_phase_callback after, struct model *model)
{
    if (runs == 0)
        return true;
    lapwing_phase_options options = LAPWING_INIT(lapwing_phase_options);
    options.runs = runs;
    options.after = after;
    status_enter(name, runs);
    status_advise(model->advice.bytes);
    int error = lapwing_phase_run(name, callback, model, &options, NULL);
    return !error || STATUS_FAIL("%s", lapwing_strerror(error));
}

static bool run_phases(struct model *model)
{
    if (!run_phase("load", load, 1, NULL, model) || !run_phase("prepare", prepare, 1, NULL, model))
        return false;
    inputs_advise(&model->inputs, &model->advice);
    return run_phase("warmup", infer, model->options->warmup, after_inference, model) &&
           run_phase("execute", infer, model->options->runs, after_inference, model);
}

static void record_number(const char *key, uint64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    lapwing_private_fact(key, digits);
}

static void record_options(const struct cli_bench_options *options)
{
    lapwing_private_fact("provider", options->provider);
    if (options->threads)
        record_number("threads", options->threads);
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

static void release(struct model *model)
{
    inputs_free(&model->inputs);
    ort->ReleaseIoBinding(model->binding);
    ort->ReleaseMemoryInfo(model->host_memory);
    ort->ReleaseRunOptions(model->run_options);
    ort->ReleaseSession(model->session);
    ort->ReleaseSessionOptions(model->session_options);
    ort->ReleaseEnv(model->environment);
}

static bool bench(const struct cli_bench_options *options)
{
    lapwing_private_fact("model", options->model);
    if (!runtime_load(options->runtime_lib))
        return false;
    record_options(options);

    struct model model = {.options = options, .environment = runtime_environment()};
    if (model.environment)
        model.session_options = session_options_create(options);
    bool ok = model.session_options && run_phases(&model);
    if (ok)
        status_finish();
    release(&model);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc < 2 || !status_attach(argv[1])) {
        fputs("This program serves 'lapwing bench': run that instead.\n", stderr);
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(STDERR_FILENO,
         STDOUT_FILENO); /* Whatever a provider prints must stay out of the report. */

    struct cli_bench_options options;
    bool ok = cli_bench_options_parse(&options, argc - 1, argv + 1)
                  ? bench(&options)
                  : STATUS_FAIL("the worker is from another version of Lapwing: install again");
    cli_bench_options_free(&options);
    return ok ? 0 : 2;
}
