#include "collectives.h"

#include "steps.h"

#include "api/private.h"
#include "format/mpi.h"
#include "format/shared.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

struct window {
    struct lw_mpi_window_record *record;
    atomic_bool is_taken;
};

static _Thread_local struct communication {
    uint32_t depth;
    enum lw_step_part part;
    int64_t entered_ns, total_ns;
} communication;

struct wait {
    uint32_t token;
    struct window *window; /* Null if it is no round. */
    const struct communication *owner;
};

EXPORTED struct lw_mpi_rank_record *lapwing_torch_add_rank(uint64_t job, uint32_t rank,
                                                           uint32_t size);
EXPORTED struct window *lapwing_torch_add_window(uint64_t members, uint32_t twin, uint32_t size,
                                                 const char *call, bool keeps_rounds);
EXPORTED void lapwing_torch_note_unrecorded(struct lw_mpi_rank_record *rank);
EXPORTED uint64_t lapwing_torch_launches(void);
EXPORTED struct wait *lapwing_torch_begin_wait(const char *call, struct window *window,
                                               uint32_t tag, int64_t since_total_ns);
EXPORTED int64_t lapwing_torch_end_wait(struct wait *wait, bool has_finished);

static _Atomic uint64_t launches;

static void enter(void)
{
    if (communication.depth++)
        return;
    communication.part = steps_enter(LW_STEP_COMMUNICATION);
    communication.entered_ns = lapwing_now_ns();
}

void collectives_leave(void)
{
    if (--communication.depth)
        return;
    communication.total_ns += lapwing_now_ns() - communication.entered_ns;
    steps_leave(communication.part);
}

static void warn_of_functional(void)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&warned))
        lapwing_private_warn("unknown_group",
                             "A wait for a functional collective, as in DTensor or compiled code, "
                             "does not say which ranks it is for. It is timed, but is no round of "
                             "a barrier. To find a straggler, call torch.distributed.barrier() in "
                             "each step.");
}

bool collectives_enter(const char *name)
{
    if (strncmp(name, "c10d::", strlen("c10d::")) == 0)
        launches++;
    else if (strcmp(name, "_c10d_functional::wait_tensor") == 0)
        warn_of_functional();
    else
        return false;
    enter();
    return true;
}

/* How many collectives the process has launched, from Python or from C++. */
uint64_t lapwing_torch_launches(void)
{
    return launches;
}

/* Later windows are of this rank. Null if recording is off or full. */
struct lw_mpi_rank_record *lapwing_torch_add_rank(uint64_t job, uint32_t rank, uint32_t size)
{
    struct lw_mpi_rank_record record = {
        .job = job, .rank = rank, .size = size, .init.entered_ns = lapwing_now_ns()};
    lapwing_private_torch_rank(job, rank, size);
    return lapwing_private_record(LW_RECORD_TORCH_RANK, &record, sizeof record, 0);
}

/* It is never freed. Null if there is no room. */
struct window *lapwing_torch_add_window(uint64_t members, uint32_t twin, uint32_t size,
                                        const char *call, bool keeps_rounds)
{
    struct lw_mpi_window_record head = {.members = members, .twin = twin, .size = size};
    head.capacity = keeps_rounds ? lw_mpi_window_capacity(size) : 1;
    snprintf(head.call, sizeof head.call, "%s", call);
    struct lw_mpi_window_record *record = lapwing_private_record(
        LW_RECORD_TORCH_WINDOW, &head, sizeof head, head.capacity * sizeof *head.latest);
    struct window *window = record ? calloc(1, sizeof *window) : NULL;
    if (window)
        window->record = record;
    return window;
}

void lapwing_torch_note_unrecorded(struct lw_mpi_rank_record *rank)
{
    __atomic_fetch_add(&rank->unrecorded, 1, __ATOMIC_RELAXED);
}

/* A round that failed stays open, and so shows who was missing, until the program tries again. */
static void enter_round(struct lw_mpi_window_record *record, uint32_t tag, int64_t entered_ns)
{
    if (record->sequence & 1)
        LW_PUBLISH(record->sequence, record->sequence + 1);
    *lw_mpi_current_round(record) = (struct lw_mpi_round){entered_ns, tag, -1};
    LW_PUBLISH(record->sequence, record->sequence + 1);
}

static void leave_round(struct lw_mpi_window_record *record)
{
    struct lw_mpi_round *round = lw_mpi_current_round(record);
    round->inside_ns = (float)(lapwing_now_ns() - round->entered_ns);
    LW_PUBLISH(record->sequence, record->sequence + 1);
}

/* The round includes what the thread has waited since lapwing_torch_end_wait gave it
 * `since_total_ns`. `window` may be null, and so may the result. */
struct wait *lapwing_torch_begin_wait(const char *call, struct window *window, uint32_t tag,
                                      int64_t since_total_ns)
{
    struct wait *wait = malloc(sizeof *wait);
    if (!wait)
        return NULL;
    char name[sizeof LW_TORCH_WAIT_PREFIX + LW_MPI_NAME_BYTES];
    snprintf(name, sizeof name, LW_TORCH_WAIT_PREFIX "%s", call);
    *wait = (struct wait){LAPWING_ON_() ? lapwing_scope_open_dynamic_(name) : 0,
                          window && !atomic_exchange(&window->is_taken, true) ? window : NULL,
                          &communication};
    enter();
    if (wait->window)
        enter_round(window->record, tag,
                    communication.entered_ns - (communication.total_ns - since_total_ns));
    return wait;
}

/* Returns how long the thread has waited in all. */
int64_t lapwing_torch_end_wait(struct wait *wait, bool has_finished)
{
    if (!wait)
        return communication.total_ns;
    if (wait->window && has_finished)
        leave_round(wait->window->record);
    if (wait->window)
        wait->window->is_taken = false;
    if (wait->owner == &communication)
        collectives_leave();
    if (wait->token)
        lapwing_scope_close_(wait->token);
    free(wait);
    return communication.total_ns;
}
