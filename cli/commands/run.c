/* `lapwing run`: records a command, and ends as it did. */
#include "cli/cli.h"
#include "cli/launch/child.h"
#include "cli/launch/job_file.h"
#include "cli/launch/mpi_preload.h"
#include "cli/launch/run_hint.h"
#include "cli/options/home.h"
#include "cli/report/summary.h"
#include "cli/report/timeline.h"

#include "record/store.h"
#include "render/formats.h"
#include "text/typed.h"

#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static const char help[] =
    "Usage: lapwing run [OPTION]... -- COMMAND [ARGUMENT]...\n"
    "\n"
    "Runs a command and records the time, CPU, memory and GPU of its whole process\n"
    "tree, with the scopes of every process that uses Lapwing or NVTX. The summary\n"
    "goes to standard error, and the exit status is the command's own.\n"
    "\n"
    "Options:\n"
    "  -o, --output DIR  record to DIR (default: a new folder under lapwing-runs/).\n"
    "                    A name such as run.html or run.json saves that report\n"
    "      --append      add to the recording that DIR already holds\n"
    "      --timeline[=SIZE]\n"
    "                    keep each process's newest events, in SIZE (default: 64M)\n"
    "      --mpi         time MPI calls, and find the rank that the others wait for\n"
    "      --keep-peak   never reset the kernel's peak RSS, even with\n"
    "                    LAPWING_RESET_PEAK=1\n"
    "      --interval TIME\n"
    "                    sample the tree this often (default: 50ms)\n"
    "      --gpus LIST   GPUs to sample: all (the default), none, or such as 0,2\n"
    "  -h, --help        show this help\n"
    "\n"
    "Example:\n"
    "  lapwing run -o before -- ./server --once\n";

struct request {
    const char *output, *interval, *gpus;
    bool append, timeline, help;
    struct cli_destination destination;
    struct cli_child_options child;
};

/* Without its equals sign, a size would be taken for the command. It may be two words. */
static int enable_timeline(char *const *next)
{
    uint64_t bytes;
    if (optarg || !*next || !lw_parse_size(*next, &bytes))
        return cli_timeline_enable(optarg);
    char size[64];
    snprintf(size, sizeof size, "%s%s", *next, next[1] ? next[1] : "");
    if (!lw_parse_size(size, &bytes))
        snprintf(size, sizeof size, "%s", *next);
    if (cli_timeline_enable(size) != CLI_OK)
        return CLI_ERROR;
    const char *quote = strchr(size, ' ') ? "'" : "";
    return cli_fail("join the size to its option, as in --timeline=%s%s%s", quote, size, quote);
}

static int parse(int argc, char **argv, struct request *request)
{
    enum {
        APPEND = 256,
        GPUS,
        INTERVAL,
        KEEP_PEAK,
        MPI,
        TIMELINE
    };
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"append", no_argument, NULL, APPEND},
                                            {"gpus", required_argument, NULL, GPUS},
                                            {"interval", required_argument, NULL, INTERVAL},
                                            {"keep-peak", no_argument, NULL, KEEP_PEAK},
                                            {"mpi", no_argument, NULL, MPI},
                                            {"timeline", optional_argument, NULL, TIMELINE},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    opterr = 0;
    for (int found; (found = getopt_long(argc, argv, "+:o:h", options, NULL)) != -1;) {
        switch (found) {
        case 'o':
            request->output = cli_expand_home(optarg);
            break;
        case APPEND:
            request->append = true;
            break;
        case GPUS:
            request->gpus = optarg;
            break;
        case INTERVAL:
            request->interval = optarg;
            break;
        case KEEP_PEAK:
            request->child.keep_peak = true;
            break;
        case MPI:
            request->child.mpi = true;
            break;
        case TIMELINE:
            request->timeline = true;
            if (enable_timeline(argv + optind) != CLI_OK)
                return CLI_ERROR;
            break;
        case 'h':
            request->help = true;
            return CLI_OK;
        default:
            return cli_fail_option("run", found, argv);
        }
    }
    request->child.argv = argv + optind;
    return optind < argc ? CLI_OK : cli_fail("run needs a command, as in: lapwing run -- ./server");
}

/* A trace would be empty without the timeline. */
static int choose_destination(struct request *request)
{
    struct cli_destination *destination = &request->destination;
    if (cli_destination_choose(destination, request->output, NULL, request->append) != CLI_OK)
        return CLI_ERROR;
    bool needs_timeline = lw_format_is_trace(destination->report.format) && !request->timeline;
    return needs_timeline ? cli_timeline_require() : CLI_OK;
}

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

int cli_run(int argc, char **argv)
{
    struct request request = {0};
    if (parse(argc, argv, &request) != CLI_OK)
        return CLI_ERROR;
    if (request.help)
        return cli_print(help);
    if (choose_destination(&request) != CLI_OK ||
        cli_sampling_parse(&request.child.sampling, request.interval, request.gpus) != CLI_OK)
        return CLI_ERROR;
    if (request.child.mpi && cli_mpi_preload() != CLI_OK)
        return CLI_ERROR;
    struct cli_job_file job_file;
    char *folder = cli_job_file_join(&job_file, request.destination.folder, request.append);
    if (!folder)
        return CLI_ERROR;
    request.child.folder = folder;
    struct cli_child_result result;
    int failure = cli_child_run(&request.child, &result);
    bool is_saved = true;
    bool prints = cli_job_file_leave(&job_file, failure || result.exit_status != 0);
    if (!failure && prints) {
        /* A closed standard error must not change how we end. */
        signal(SIGPIPE, SIG_IGN);
        fputc('\n', stderr);
        warn_if_deleted(folder);
        is_saved = cli_summary_print(folder, stderr, &request.destination) == CLI_OK ||
                   !request.destination.file;
    } else if (failure && !request.destination.folder && job_file.job.rank < 0) {
        rmdir(folder);
    }
    free(folder);
    if (failure == CLI_NOT_FOUND || failure == CLI_NOT_EXECUTABLE)
        cli_run_hint(argv, request.child.argv);
    if (failure)
        return failure;
    if (!is_saved && !result.signal && !result.exit_status)
        return CLI_ERROR;
    return result.signal ? end_by_signal(result.signal) : result.exit_status;
}
