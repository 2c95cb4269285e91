/* Usage: scripted_tokens RUNS NAME...
 * Records a benchmark of models from the files that made_up_tokens.py wrote: `run.CANDIDATE.ROUND`
 * for each run, where a missing one kills it, and then `finding.0` and so on. */
#include "api/private.h"
#include "bench/trial.h"
#include "os/os.h"

#include <lapwing/lapwing.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char *program, **names;
static size_t count;

/* False if there is no such file. */
static bool replay(const char *path, struct lw_trial_measurement *measured)
{
    static struct {
        int64_t wall_ns, peak_rss;
        uint32_t type, candidate;
        char payload[1 << 16];
    } script;
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    size_t bytes = fread(&script, 1, sizeof script, file) - (sizeof script - sizeof script.payload);
    fclose(file);
    int64_t now_ns = lw_os_wall_ns();
    if (script.type != LW_RECORD_FACT)
        memcpy(script.payload, &now_ns, sizeof now_ns);
    lapwing_private_candidate(names[script.candidate]);
    lapwing_private_record((enum lw_record_type)script.type, script.payload, bytes, 0);
    measured->wall_ns = script.wall_ns;
    measured->peak_rss = script.peak_rss;
    return true;
}

static int run(void *context, const struct lw_trial_turn *turn,
               struct lw_trial_measurement *measured)
{
    (void)context;
    char path[64];
    snprintf(path, sizeof path, "run.%zu.%zu", turn->candidate, (size_t)turn->index);
    return replay(path, measured) ? 0 : raise(SIGKILL);
}

static int start_workers(void *context, uint32_t block)
{
    (void)context, (void)block;
    int status = 0;
    for (size_t i = 0; i < count && !status; i++) {
        if (fork() == 0)
            _exit(execl(program, program, "load", names[i], (char *)NULL));
        wait(&status);
    }
    return status;
}

static int load(const char *name)
{
    lapwing_private_candidate(name);
    lapwing_private_fact("model", name);
    LAPWING_PHASE("load");
    return 0;
}

int main(int argc, char **argv)
{
    if (strcmp(argv[1], "load") == 0)
        return load(argv[2]);
    program = argv[0];
    names = argv + 2;
    count = (size_t)argc - 2;
    struct lw_trial_candidate candidates[LW_MOST_CANDIDATES];
    for (size_t i = 0; i < count; i++)
        candidates[i] = (struct lw_trial_candidate){.name = names[i], .run = run};
    struct lw_trial_plan plan = {.kind = LW_TRIAL_MODELS,
                                 .candidates = candidates,
                                 .candidate_count = count,
                                 .runs = strtoull(argv[1], NULL, 10),
                                 .fixed_warmup = true,
                                 .seed = 1,
                                 .blocks = count > 1 ? 6 : 1,
                                 .begin_block = start_workers};
    struct lw_trial_outcome outcome;
    int error = lw_trial_run(&plan, &outcome);
    lw_trial_outcome_free(&outcome);
    char path[64];
    int next = 0;
    do
        snprintf(path, sizeof path, "finding.%d", next++);
    while (replay(path, &(struct lw_trial_measurement){0}));
    return error != 0;
}
