/* Turns calls into scopes and rounds. It is built once for each ABI, and sends no message: a job
 * runs as it would have, even if only some of its ranks are recorded. */
#include "communicators.h"
#include "job.h"
#include "narrow.h"

#include "api/private.h"
#include "base/hash.h"
#include "format/mpi.h"
#include "format/shared.h"

#include <lapwing/lapwing.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    WINDOW_LIMIT = 64
};

#define DESCRIBE(name, arity, kind, count_place) {"MPI_" #name, MPI_KIND_##kind, count_place},
static const struct {
    const char *name;
    enum mpi_kind kind;
    size_t count_place;
} calls[] = {MPI_CALLS(DESCRIBE)};

static const char *family;
static struct lw_mpi_rank_record *rank_record;

/* WITHIN_INIT keeps out the calls that an MPI makes to itself as it starts. */
static _Atomic enum {
    BEFORE_INIT,
    WITHIN_INIT,
    STARTED
} stage;

/* `init` is the rank's stay in MPI_Init, or null if that was not seen. Its tag is then the rank's
 * own, so that no clock is set by it. */
static void add_rank(const struct lw_mpi_round *init)
{
    int rank, size;
    PMPI_Comm_rank(LW_MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(LW_MPI_COMM_WORLD, &size);
    mpi_job_check_launcher(size, family);
    struct lw_mpi_rank_record record = {
        .job = mpi_job_key(size),
        .rank = (uint32_t)rank,
        .size = (uint32_t)size,
        .init = init ? *init : (struct lw_mpi_round){lapwing_now_ns(), (uint32_t)rank + 1, 0}};
    rank_record = lapwing_private_record(LW_RECORD_MPI_RANK, &record, sizeof record, 0);
    if (rank_record)
        communicators_start();
}

static void start(const struct lw_mpi_round *init)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    if (stage != STARTED)
        add_rank(init);
    stage = STARTED;
    pthread_mutex_unlock(&mutex);
}

static bool has_sessions(void)
{
    return dlsym(RTLD_DEFAULT, "PMPI_Session_init") != NULL;
}

/* Fortran's bindings may have started MPI without its C interface. If nothing has, the call belongs
 * to a session, which has no world to give ranks their numbers. */
static void start_without_init(void)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    int is_initialized = 0, is_finalized = 0;
    PMPI_Initialized(&is_initialized);
    PMPI_Finalized(&is_finalized);
    if (is_initialized && !is_finalized)
        start(NULL);
    else if (!is_initialized && !atomic_flag_test_and_set(&warned) && has_sessions())
        lapwing_private_warn("mpi_sessions",
                             "The program made MPI calls through sessions, without MPI_Init. They "
                             "are timed, but are not rounds of barriers and name no straggler. "
                             "For those, also call MPI_Init first.");
}

static struct lw_mpi_window_record *add_window(const struct lw_mpi_window_record *head)
{
    return lapwing_private_record(LW_RECORD_MPI_WINDOW, head, sizeof *head,
                                  head->capacity * sizeof *head->latest);
}

/* A communicator goes on in the window of a freed one with the same members and name, so a program
 * that makes one for each step has one barrier. */
static struct lw_mpi_window_record *reuse_or_add(struct lw_mpi_window_record *head)
{
    static struct lw_mpi_window_record *windows[WINDOW_LIMIT];
    for (struct lw_mpi_window_record **at = windows; at < windows + WINDOW_LIMIT; at++) {
        if (!*at)
            return *at = add_window(head);
        if ((*at)->members != head->members || (*at)->twin != head->twin ||
            strcmp((*at)->call, head->call) != 0)
            continue;
        if (strcmp((*at)->communicator, head->communicator) == 0)
            return *at;
        head->successor++;
    }
    return NULL;
}

/* The world's windows are outside the limit. */
static struct lw_mpi_window_record *seek_window(const struct communicator *state, MPI_Comm handle,
                                                enum mpi_call_id id)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    struct lw_mpi_window_record head = {.members = state->members,
                                        .twin = state->twin,
                                        .size = (uint32_t)state->size,
                                        .capacity = lw_mpi_window_capacity((uint32_t)state->size)};
    char name[LW_MPI_MAX_OBJECT_NAME] = "";
    int length;
    PMPI_Comm_get_name(handle, name, &length);
    snprintf(head.call, sizeof head.call, "%s", calls[id].name);
    snprintf(head.communicator, sizeof head.communicator, "%.63s", name);
    if (handle == LW_MPI_COMM_WORLD)
        return add_window(&head);
    pthread_mutex_lock(&mutex);
    struct lw_mpi_window_record *window = reuse_or_add(&head);
    pthread_mutex_unlock(&mutex);
    return window;
}

/* A call with nothing to exchange may return without waiting. */
static bool is_empty(const struct mpi_call *call)
{
    size_t place = calls[call->id].count_place;
    if (!place)
        return false;
    return call->is_large ? call->arguments[place - 1] == 0 : (int)call->arguments[place - 1] == 0;
}

static void enter_round(struct mpi_call *call)
{
    if (is_empty(call))
        return;
    MPI_Comm handle = (MPI_Comm)call->arguments[call->count - 1];
    struct communicator *state = communicators_find(handle);
    if (!state || !state->size)
        return;
    if (!state->has_sought_window[call->id])
        state->windows[call->id] = seek_window(state, handle, call->id);
    state->has_sought_window[call->id] = true;
    uint32_t tag = (uint32_t)lw_hash_mix(state->key + state->rounds++);
    struct lw_mpi_window_record *window = call->window = state->windows[call->id];
    if (!window) {
        __atomic_fetch_add(&rank_record->unrecorded, 1, __ATOMIC_RELAXED);
        return;
    }
    struct lw_mpi_round *round = lw_mpi_current_round(window);
    *round = (struct lw_mpi_round){lapwing_now_ns(), tag, 0};
    LW_PUBLISH(window->sequence, window->sequence | 1);
}

static void leave_round(struct lw_mpi_window_record *window)
{
    uint64_t number = window->sequence / 2;
    struct lw_mpi_round *round = lw_mpi_current_round(window);
    round->inside_ns = (float)(lapwing_now_ns() - round->entered_ns);
    if (number < LW_MPI_FIRST_ROUNDS)
        window->first[number] = *round;
    LW_PUBLISH(window->sequence, 2 * (number + 1));
}

static void enter(struct mpi_call *call)
{
    static lapwing_site_ sites[CALL_COUNT];
    enum mpi_kind kind = calls[call->id].kind;
    if (stage == BEFORE_INIT && kind == MPI_KIND_START)
        stage = WITHIN_INIT;
    else if (stage == BEFORE_INIT)
        start_without_init();
    if (LAPWING_ON_())
        call->scope = lapwing_scope_open_(&sites[call->id], calls[call->id].name);
    if (kind == MPI_KIND_ROUND)
        enter_round(call);
    else if (kind == MPI_KIND_START)
        call->entered_ns = lapwing_now_ns();
}

static void leave(struct mpi_call *call, int result)
{
    enum mpi_kind kind = calls[call->id].kind;
    if (call->window)
        leave_round(call->window);
    if (call->scope)
        lapwing_scope_close_(call->scope);
    if (kind == MPI_KIND_START && result == LW_MPI_SUCCESS)
        start(&(struct lw_mpi_round){call->entered_ns, 0,
                                     (float)(lapwing_now_ns() - call->entered_ns)});
    else if (kind == MPI_KIND_CREATE && result == LW_MPI_SUCCESS)
        communicators_note_child((MPI_Comm)call->arguments[0],
                                 *(const MPI_Comm *)call->arguments[call->count - 1]);
}

__attribute__((visibility("default")))
const struct mpi_adapter lapwing_private_mpi_adapter = {&family, enter, leave, mpi_narrow};
