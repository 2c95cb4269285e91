/* The worker of `lapwing bench`: runs one model through the four phases, under a recording. */
#include "advice.h"
#include "model.h"
#include "status.h"

#include <lapwing/phase.h>

#include <signal.h>
#include <string.h>
#include <strings.h>
#include <sys/prctl.h>
#include <unistd.h>

static int load(void *model, uint64_t iteration)
{
    (void)iteration;
    return !model_load(model);
}

static int prepare(void *model, uint64_t iteration)
{
    (void)iteration;
    return !model_prepare(model);
}

static int infer(void *model, uint64_t iteration)
{
    (void)iteration;
    return !model_run(model);
}

static int after_run(void *model, uint64_t iteration)
{
    status_progress(iteration + 1);
    return !model_reset(model);
}

static int after_timed_run(void *model, uint64_t iteration)
{
    status_measured();
    return after_run(model, iteration);
}

/* Loading NVIDIA's library would add to the memory figures of a model that has no use for it. */
static bool wants_gpu_memory(const struct cli_bench_options *options)
{
    return strcasecmp(options->provider, "cpu") != 0 &&
           !(options->gpus && strcmp(options->gpus, "none") == 0);
}

static bool run_phase(struct model *model, const char *name, uint64_t runs,
                      lapwing_phase_callback callback, lapwing_phase_callback after)
{
    if (runs == 0)
        return true;
    lapwing_phase_options options = LAPWING_INIT(lapwing_phase_options);
    options.runs = runs;
    options.after = after;
    /* Reading these stalls the runtime, so no timed run is polled. Only execute can be repeated. */
    options.pss = after == after_timed_run ? LAPWING_READ_EXTRA_RUN : LAPWING_READ_ENDS;
    options.gpu_memory = wants_gpu_memory(model->options) ? options.pss : LAPWING_READ_NEVER;
    status_enter(name, runs);
    if (callback == infer)
        advice_for_inputs(&model->inputs);
    int error = lapwing_phase_run(name, callback, model, &options, NULL);
    return !error || STATUS_FAIL("%s", lapwing_strerror(error));
}

static bool bench(const struct cli_bench_options *options)
{
    if (!runtime_load(options->runtime_lib))
        return false;
    struct model model;
    bool ok = model_open(&model, options) && run_phase(&model, "load", 1, load, NULL) &&
              run_phase(&model, "prepare", 1, prepare, NULL) &&
              run_phase(&model, "warmup", options->warmup, infer, after_run) &&
              run_phase(&model, "execute", options->runs, infer, after_timed_run);
    if (ok)
        status_finish();
    model_close(&model);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc < 2 || !status_attach(argv[1])) {
        fputs("This program serves 'lapwing bench': run that instead.\n", stderr);
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Whatever a provider prints must stay out of the report. */
    dup2(STDERR_FILENO, STDOUT_FILENO);

    struct cli_bench_options options;
    bool ok = cli_bench_options_parse(&options, argc - 1, argv + 1)
                  ? bench(&options)
                  : STATUS_FAIL("the worker is from another version of Lapwing: install again");
    cli_bench_options_free(&options);
    return ok ? 0 : 2;
}
