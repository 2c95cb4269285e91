#include "cli/launch/child.h"

#include "cli/cli.h"
#include "cli/launch/enclosing.h"
#include "cli/launch/nvtx.h"
#include "cli/launch/poller.h"
#include "cli/launch/spare_folder.h"
#include "cli/launch/spawn.h"
#include "cli/shell_words.h"

#include "api/private.h"
#include "bench/surroundings.h"
#include "os/cpu.h"
#include "record/recorder.h"
#include "record/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

/* A program that records nothing could not tell us the peaks that it erased. */
static bool set_peak_settings(enum cli_peak_reset reset)
{
    bool resets =
        reset == CLI_RESET_ALWAYS || (reset == CLI_RESET_IF_SET && lw_settings.reset_peak);
    return setenv("LAPWING_RESET_PEAK", resets && lw_settings.enable ? "1" : "0", 1) == 0 &&
           setenv("LAPWING_WATCHED", "1", 1) == 0;
}

/* The path is absolute, since the program may change directory. */
int cli_child_direct(const char *to, enum cli_peak_reset reset)
{
    char *folder = realpath(to, NULL);
    lw_settings_read();
    bool set = folder && setenv("LAPWING_OUTPUT", folder, 1) == 0 && set_peak_settings(reset);
    int error = set ? lw_recorder_start_launcher(folder) : errno;
    if (!error)
        cli_enclosing_announce(folder);
    free(folder);
    if (!error && !lw_settings.enable)
        lapwing_private_warn("recording_off", "Recording was off. Unset LAPWING_ENABLE to see the "
                                              "command's scopes and phases.");
    return error ? cli_fail("cannot record to %s: %s", to, strerror(error)) : CLI_OK;
}

static int watch(struct cli_spawn *spawn, struct cli_relay *relay,
                 const struct cli_child_options *options, const char *title,
                 struct cli_child_result *result)
{
    struct cli_poller *poller = cli_poller_open(spawn->pid, options->folder, &options->polling);
    if (!poller) {
        cli_spawn_abandon(spawn);
        return ENOMEM;
    }
    cli_poller_begin(poller, title, spawn->head_start_ns);
    int error = cli_spawn_release(spawn);
    if (!error) {
        cli_poller_start(poller);
        cli_stacks_start(options->stacks);
        struct cli_ending end = cli_await(relay, cli_poller_count_orphan, poller);
        cli_stacks_stop(options->stacks);
        cli_poller_finish(poller, &end, spawn->inherited_rss);
        *result = (struct cli_child_result){end.exit_status, end.signal};
    }
    cli_poller_close(poller);
    return error;
}

/* The witness and the unwinder start before the tree is opened, which makes them no members. */
static int relay_and_watch(struct cli_spawn *spawn, const struct cli_signals *signals,
                           const struct cli_child_options *options, const char *title,
                           struct cli_child_result *result)
{
    struct cli_relay relay;
    int error = cli_relay_open(&relay, signals, spawn->pid);
    if (error) {
        cli_spawn_abandon(spawn);
        return error;
    }
    cli_stacks_prepare(options->stacks, spawn->pid, options->argv[0], getenv("LAPWING_OUTPUT"));
    error = watch(spawn, &relay, options, title, result);
    cli_relay_close(&relay);
    cli_stacks_close(options->stacks);
    return error;
}

/* As a subreaper we inherit the tree's orphans, and so can still find them and count their work. */
static int supervise(const struct cli_child_options *options, const char *title,
                     struct cli_child_result *result)
{
    struct cli_signals signals;
    cli_signals_take(&signals);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    struct cli_spawn spawn;
    int error = cli_spawn_hold(&spawn, options->argv, &signals);
    if (!error)
        error = relay_and_watch(&spawn, &signals, options, title, result);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    cli_signals_discard(&signals);
    cli_signals_restore(&signals);
    return error;
}

static void record_machine(void)
{
    lw_surroundings_record_machine();
    int64_t count = lw_os_affinity_count();
    char cpus[24];
    snprintf(cpus, sizeof cpus, "%" PRId64, count);
    if (count > 0)
        lapwing_private_fact("CPUs", cpus);
}

int cli_child_run(const struct cli_child_options *options, struct cli_child_result *result)
{
    if (cli_child_direct(options->folder,
                         options->keep_peak ? CLI_RESET_NEVER : CLI_RESET_IF_SET) != CLI_OK)
        return CLI_ERROR;
    record_machine();
    if (options->mpi)
        lapwing_private_record(LW_RECORD_MPI_WANTED, "", 0, 0);
    if (options->torch)
        lapwing_private_record(LW_RECORD_TORCH_WANTED, "", 0, 0);
    cli_nvtx_inject();
    char *words = cli_shell_words((const char *const *)options->argv);
    struct cli_spare_folder spare;
    cli_spare_folder_open(&spare, getenv("LAPWING_OUTPUT"));
    struct timespec start;
    clock_gettime(CLOCK_REALTIME_COARSE, &start);
    int error = words ? supervise(options, words, result) : ENOMEM;
    cli_enclosing_hand_up(spare.recording, start);
    cli_spare_folder_close(&spare);
    cli_enclosing_settle();
    free(words);
    if (!error)
        return 0;
    lw_recorder_discard_launcher();
    cli_fail("cannot run %s: %s", options->argv[0], strerror(error));
    return error == ENOENT ? CLI_NOT_FOUND : CLI_NOT_EXECUTABLE;
}
