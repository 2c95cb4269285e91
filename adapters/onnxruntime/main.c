/* The worker of `lapwing bench`: holds one candidate's model, and runs it when it is asked to. */
#include "cli/bench/candidates.h"
#include "operators.h"
#include "phases.h"
#include "status.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* As the trial records it. The caller frees it. */
static char *unique_name(const struct cli_candidates *candidates, size_t index)
{
    const char *name = candidates->items[index].name;
    size_t copy = 1;
    for (size_t i = 0; i < index; i++)
        copy += strcmp(candidates->items[i].name, name) == 0;
    char *unique;
    if (copy == 1)
        return strdup(name);
    return asprintf(&unique, "%s #%zu", name, copy) < 0 ? NULL : unique;
}

static bool work(const struct cli_bench_options *options, const struct cli_worker_orders *orders,
                 const char *name, bool has_rivals)
{
    const char *within = has_rivals ? name : NULL;
    if (!runtime_load(options->runtime_lib))
        return false;
    struct model model;
    bool ok = model_open(&model, options, name) &&
              (*orders->profile_folder ? operators_serve(&model, orders->profile_folder, within)
                                       : phases_serve(&model, orders, within));
    if (ok)
        status_finish();
    model_close(&model);
    return ok;
}

static bool work_as(const struct cli_candidates *candidates, const struct cli_worker_orders *orders)
{
    char *name = unique_name(candidates, orders->candidate);
    if (!name)
        return STATUS_FAIL("out of memory");
    bool ok =
        work(&candidates->items[orders->candidate].options, orders, name, candidates->count > 1);
    free(name);
    return ok;
}

int main(int argc, char **argv)
{
    const struct cli_worker_orders *orders = argc < 2 ? NULL : status_attach(argv[1]);
    if (!orders) {
        fputs("This program serves 'lapwing bench': run that instead.\n", stderr);
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* To the terminal this is a background job, which it would stop for reading or writing. */
    signal(SIGTTIN, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    /* Whatever a provider prints must stay out of the report. */
    dup2(STDERR_FILENO, STDOUT_FILENO);

    struct cli_bench_options options;
    struct cli_candidates candidates = {0};
    bool ok = cli_bench_options_parse(&options, argc - 1, argv + 1) &&
                      cli_candidates_make(&candidates, &options) &&
                      orders->candidate < candidates.count
                  ? work_as(&candidates, orders)
                  : STATUS_FAIL("the worker is from another version of Lapwing: install again");
    cli_candidates_free(&candidates);
    cli_bench_options_free(&options);
    return ok ? 0 : 2;
}
