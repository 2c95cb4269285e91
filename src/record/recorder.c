#include "record/recorder.h"

#include "base/hash.h"
#include "os/output_folder.h"
#include "record/clock.h"
#include "record/enclosing.h"
#include "record/job.h"
#include "record/notes.h"
#include "record/peak.h"
#include "record/settings.h"
#include "record/shared_file.h"
#include "record/signals.h"
#include "record/store.h"
#include "record/thread.h"
#include "record/timeline.h"

#include <lapwing/scope.h>

#include <inttypes.h>
#include <pthread.h>

int lapwing_on_ = 1;

static enum {
    UNSTARTED,
    RECORDING,
    OFF
} state;
static int64_t cpu_at_start;
static enum lw_sharing sharing;
static pthread_mutex_t trees = PTHREAD_MUTEX_INITIALIZER;
static lw_os_signal_mask trees_holder_mask;

void lw_recorder_lock_trees(void)
{
    lw_os_signal_mask mask = {0};
    lw_signals_hold(&mask);
    pthread_mutex_lock(&trees);
    trees_holder_mask = mask;
}

bool lw_recorder_try_lock_trees(void)
{
    lw_os_signal_mask mask = {0};
    lw_signals_hold(&mask);
    bool is_taken = pthread_mutex_trylock(&trees) == 0;
    if (is_taken)
        trees_holder_mask = mask;
    else
        lw_signals_release(&mask);
    return is_taken;
}

void lw_recorder_unlock_trees(void)
{
    lw_os_signal_mask mask = trees_holder_mask;
    pthread_mutex_unlock(&trees);
    lw_signals_release(&mask);
}

void lw_recorder_forget_parent(void)
{
    lw_store_unlock_in_child();
    trees = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    lw_store_forget(false);
    lw_os_close_kept_files();
    lw_peak_forget();
    lw_notes_forget();
    lw_threads_forget();
    if (state == RECORDING)
        state = UNSTARTED;
}

static void hold_drop_folder(void)
{
    if (lw_settings.enable && lw_settings.output)
        lw_os_drop_folder_hold(lw_settings.output);
}

/* At load time, since a server may change its folder, its user or its root before its first scope.
 */
__attribute__((constructor(101))) static void locate_output(void)
{
    lw_store_lock();
    if (state == UNSTARTED && lw_os_setting("LAPWING_OUTPUT")) {
        lw_settings_read();
        hold_drop_folder();
    }
    lw_store_unlock();
}

/* What changes when a shared file is taken over. */
static void describe_process(uint64_t process_key)
{
    struct lw_header *header = lw_header;
    LW_STORE(header->process_key, process_key);
    LW_STORE(header->pid, lw_os_pid());
    LW_STORE(header->parent_pid, lw_os_parent_pid());
    LW_STORE(header->cpu_before_ns, cpu_at_start);
    LW_STORE(header->peak_rss, -1);
    LW_STORE(header->kernel_peak_rss, -1);
    LW_STORE(header->own_bytes, header->size);
}

static void describe_file(enum lw_role role, struct lw_anchor started)
{
    struct lw_header *header = lw_header;
    header->version = LW_FORMAT_VERSION;
    header->header_bytes = sizeof *header;
    header->required_features |= LW_FEATURE_QUEUES;
    header->family_key = lw_os_family_key();
    struct lw_job job = lw_job_find();
    header->rank = job.rank;
    header->job_key = job.key;
    header->job_size = job.size;
    header->job_launcher = job.launcher;
    lw_os_host_name(header->host, sizeof header->host);
    header->role = role;
    header->clock = lw_clock_source;
    header->least_cpu_interval_ns = lw_os_least_cpu_interval_ns();
    header->started = started;
    lw_notes_command_line();
    header->latest[0] = header->calibrated = lw_clock_calibrate(started);

    uint64_t magic;
    memcpy(&magic, LW_MAGIC, sizeof magic);
    LW_PUBLISH(*(lw_word *)(void *)header->magic, magic);
}

static int open_own_file(const char *folder, enum lw_role role, uint64_t file_id)
{
    /* A launcher's file sorts first, so a reader knows how a command ended before it reads it. */
    char name[LW_FILE_NAME_BYTES];
    snprintf(name, sizeof name, "%" PRId64 "-%016" PRIx64 LW_FILE_SUFFIX,
             role == LW_ROLE_LAUNCHER ? 0 : lw_os_pid(), file_id);
    int error = lw_store_open(folder, name, file_id);
    /* A program's empty file stays, or the report could not tell that a process is missing. */
    if (error)
        lw_store_forget(role == LW_ROLE_LAUNCHER);
    return error;
}

static int open_recording(const char *folder, enum lw_role role)
{
    cpu_at_start = lw_os_process_cpu_ns();
    struct lw_anchor started = lw_clock_start();
    uint64_t process_key = lw_os_process_key(0);
    /* The address tells two copies of the library apart. */
    const uint64_t identity[] = {process_key, (uint64_t)started.wall_ns, (uintptr_t)&state};
    uint64_t file_id = lw_hash_bytes(identity, sizeof identity, 0);
    sharing = folder && role == LW_ROLE_PROGRAM ? lw_shared_file_open(folder, file_id, started)
                                                : LW_NOT_SHARED;
    int error = sharing == LW_NOT_SHARED ? open_own_file(folder, role, file_id) : 0;
    if (error)
        return error;
    describe_process(process_key);
    if (sharing != LW_SHARED_TAKEN_OVER)
        describe_file(role, started);
    return 0;
}

static void warn_of_setting(const char *message)
{
    lw_notes_add(LW_RECORD_WARNING, "bad_setting", message);
}

static void link_into_enclosing_runs(const char *own_folder)
{
    for (size_t i = 0; i < LW_ENCLOSING_RUNS; i++) {
        const char *folder = lw_os_setting(lw_enclosing_settings[i]);
        if (folder && strcmp(folder, own_folder) != 0)
            lw_store_link_file(lw_os_output_or_spare(folder));
    }
}

/* Once for each file. */
static void settle_in(const char *folder)
{
    link_into_enclosing_runs(lw_settings.output);
    if (lw_os_is_network_path(folder))
        lw_notes_add(LW_RECORD_WARNING, "network_folder",
                     "The recording is on a network file system, where write-back can stall a "
                     "scope. Record to a local disk or /dev/shm, and copy it afterwards.");
}

static bool start_for_program(void)
{
    lw_settings_read();
    if (!lw_settings.enable)
        return false;
    hold_drop_folder();
    const char *folder = lw_os_output_or_spare(lw_settings.output);
    int error = open_recording(folder, LW_ROLE_PROGRAM);
    if (error && (!folder || open_recording(NULL, LW_ROLE_PROGRAM) != 0))
        return false;
    lw_store_hold_file();
    if (sharing == LW_SHARED_TAKEN_OVER)
        return true;
    if (error) {
        lw_header->file_error = error;
        lw_settings.reset_peak = 0; /* No file would keep what a reset erases. */
    } else if (folder) {
        settle_in(folder);
    }
    lw_settings_check(warn_of_setting);
    return true;
}

static void start(void)
{
    lw_store_lock();
    bool recording = start_for_program();
    if (recording)
        lw_timeline_begin_recording();
    lw_store_unlock();
    if (!recording)
        LW_STORE(lapwing_on_, 0);
    else if (sharing == LW_SHARED_TAKEN_OVER)
        lw_shared_file_fold_earlier();
    LW_PUBLISH(state, recording ? RECORDING : OFF);
}

bool lw_recorder_start(void)
{
    lw_check_fork();
    if (LW_ACQUIRE(state) == UNSTARTED) {
        lw_recorder_lock_trees();
        if (state == UNSTARTED)
            start();
        lw_recorder_unlock_trees();
    }
    return LW_LOAD(state) == RECORDING;
}

int lw_recorder_start_launcher(const char *folder)
{
    lw_store_lock();
    lw_settings_read();
    lw_settings.cycle_counter = 0;
    int error = open_recording(folder, LW_ROLE_LAUNCHER);
    LW_PUBLISH(state, error ? OFF : RECORDING);
    lw_store_unlock();
    return error;
}

void lw_recorder_discard_launcher(void)
{
    state = OFF;
    lw_store_forget(true);
}

void lw_recorder_note_usage(void)
{
    lw_store_lock();
    lw_peak_check();
    LW_STORE(lw_header->cpu_ns, lw_os_process_cpu_ns() - cpu_at_start);
    lw_store_anchor();
    lw_store_unlock();
}

void lw_recorder_check_file(void)
{
    lw_store_lock();
    if (!lw_header->file_error && lw_store_file_has_gone())
        lw_notes_add(LW_RECORD_WARNING, "file_gone",
                     "The recording's file was deleted or moved while its process ran, and can no "
                     "longer grow. Leave it in place until the process ends.");
    lw_store_unlock();
}

/* A shared file keeps the latest failure of the forks that had it. */
static void note_exit_status(int status, void *unused)
{
    (void)unused;
    lw_check_fork();
    uint32_t told = (uint8_t)status;
    if (LW_ACQUIRE(state) == RECORDING && (told || !LW_LOAD(lw_header->exit_status_plus_one)))
        LW_STORE(lw_header->exit_status_plus_one, told + 1);
}

/* At load time, since it may call malloc. */
__attribute__((constructor(101))) static void watch_exit(void)
{
    lw_os_watch_exit(note_exit_status);
}

/* The block stays mapped: other threads, and later destructors, may go on recording. A thread that
 * holds signals is exiting from a fault, under a lock. */
__attribute__((destructor(101))) static void note_exit(void)
{
    lw_check_fork();
    if (lw_local.signal_holds)
        return;
    lw_store_lock();
    lw_os_drop_folder_release();
    lw_store_unlock();
    if (LW_ACQUIRE(state) != RECORDING)
        return;
    lw_recorder_note_usage();
    if (lw_local.thread)
        lw_thread_note_name(lw_local.thread);
    LW_STORE(lw_header->exit_thread, lw_os_thread_id());
    LW_PUBLISH(lw_header->exited, 1);
}
