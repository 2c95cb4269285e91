#include "cli/launch/record.h"

#include "cli/cli.h"
#include "cli/launch/job_file.h"
#include "cli/launch/libexec.h"
#include "cli/launch/preload.h"
#include "cli/launch/run_hint.h"
#include "cli/launch/torch.h"
#include "cli/report/summary.h"

#include "record/store.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Whoever waits for us sees the same signal, without a second core dump. */
static int end_by_signal(int number)
{
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}

/* A later process makes the folder anew, and its report alone would pass for the whole run's. */
static void warn_if_deleted(const char *folder)
{
    lw_store_lock();
    bool has_gone = lw_store_file_has_gone();
    lw_store_unlock();
    if (has_gone)
        cli_fail("%s was emptied or moved during the run, and lacks what was recorded until then",
                 folder);
}

static int prepare_stacks(struct cli_child_options *child)
{
    char unwinder[PATH_MAX];
    if (!cli_libexec_find("lapwing-unwinder", unwinder))
        return cli_fail("--stacks needs libexec/lapwing/lapwing-unwinder, which is built only on "
                        "x86-64, with libdw-dev and libiberty-dev installed");
    if (cli_preload("lapwing-stacks.so", "--stacks") != CLI_OK)
        return CLI_ERROR;
    child->stacks = cli_stacks_open(child->stacks_hz, unwinder);
    return child->stacks ? CLI_OK : CLI_ERROR;
}

int cli_record_command(struct cli_child_options *child, const struct cli_destination *destination,
                       bool append, char *const *argv)
{
    if (child->mpi && cli_preload("lapwing-mpi.so", "--mpi") != CLI_OK)
        return CLI_ERROR;
    if (child->stacks_hz && prepare_stacks(child) != CLI_OK)
        return CLI_ERROR;
    if (child->torch && cli_torch_inject() != CLI_OK)
        return CLI_ERROR;
    struct cli_job_file job_file;
    char *folder = cli_job_file_join(&job_file, destination->folder, append);
    if (!folder)
        return CLI_ERROR;
    child->folder = folder;
    struct cli_child_result result;
    int failure = cli_child_run(child, &result);
    bool is_saved = true;
    bool prints = cli_job_file_leave(&job_file, failure || result.exit_status != 0);
    if (!failure && prints) {
        /* A closed standard error must not change how we end. */
        signal(SIGPIPE, SIG_IGN);
        fputc('\n', stderr);
        warn_if_deleted(folder);
        is_saved = cli_summary_print(folder, stderr, destination) == CLI_OK || !destination->file;
    } else if (failure && !destination->folder && job_file.job.rank < 0) {
        rmdir(folder);
    }
    free(folder);
    if (failure == CLI_NOT_FOUND || failure == CLI_NOT_EXECUTABLE)
        cli_run_hint(argv, child->argv);
    if (failure)
        return failure;
    if (!is_saved && !result.signal && !result.exit_status)
        return CLI_ERROR;
    return result.signal ? end_by_signal(result.signal) : result.exit_status;
}
