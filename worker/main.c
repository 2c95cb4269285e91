/* The worker of `lapwing bench`: holds one candidate's model, and runs it when it is asked to. */
#include "worker/operators.h"
#include "worker/phases.h"
#include "worker/status.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

static bool work(const struct worker_settings *settings, const struct worker_orders *orders)
{
    const char *within = settings->has_rivals ? settings->candidate : NULL;
    struct model model;
    if (!model_open(&model, settings))
        return false;
    bool ok = *orders->profile_folder ? operators_serve(&model, orders->profile_folder, within)
                                      : phases_serve(&model, orders, within);
    if (ok)
        status_finish();
    model_close(&model);
    return ok;
}

int main(int argc, char **argv)
{
    const struct worker_orders *orders = argc < 2 ? NULL : status_attach(argv[1], runtime.name);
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

    const struct worker_settings *settings = status_settings();
    return settings && work(settings, orders) ? 0 : 2;
}
