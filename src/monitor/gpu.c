#include "monitor/gpu.h"

#include "monitor/gpu_read.h"
#include "record/gpu_log.h"
#include "record/recorder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    REST_PER_COST = 49,
    LONGEST_REST_NS = 1000000000,
    ENERGY_INTERVAL_NS = 1000000000,
    /* How long the driver may hold up a command's start, a first or last reading, and any other. */
    LAUNCH_PATIENCE_NS = 1000000000,
    END_PATIENCE_NS = 500000000,
    TURN_PATIENCE_NS = 5000000
};

struct lw_gpus {
    uint32_t generation; /* A forked child must not use its parent's cards. */
    bool is_launchers, is_starting, has_asked;
    uint64_t chosen;
    size_t count;
    int64_t asked_ns, next_ns, next_energy_ns;
    struct lw_nvml_call *call; /* Not answered yet, or null. */
    struct lw_gpu_question question;
    int64_t *pids; /* The question's. */
    const struct lw_gpu_card *cards[LW_GPU_LIMIT];
    struct lw_gpu_log *logs[LW_GPU_LIMIT];
    lapwing_gpu_reading latest[];
};

static void warn_of_driver(int error)
{
    if (error < 0 && error != LW_NVML_CUT_OFF)
        lw_gpu_log_warn(LW_GPU_WARNING_DRIVER, lw_nvml_reason(error));
}

static void warn_of(const struct lw_gpus *gpus, const struct lw_gpu_list *list)
{
    warn_of_driver(list->error);
    if (list->fault)
        lw_gpu_log_warn(LW_GPU_WARNING_UNREADABLE, list->fault);
    if (list->order_is_guess)
        lw_gpu_log_warn(LW_GPU_WARNING_ORDER, NULL);
    if (gpus->is_launchers && list->error >= 0 && gpus->chosen != LW_GPUS_ALL &&
        gpus->count < (size_t)__builtin_popcountll(gpus->chosen))
        lw_gpu_log_warn(LW_GPU_WARNING_MISSING, NULL);
}

static void take_cards(struct lw_gpus *gpus, int64_t patience_ns)
{
    struct lw_gpu_list list;
    lw_gpu_list_visible(&list, gpus->is_launchers && gpus->chosen == LW_GPUS_ALL, patience_ns);
    gpus->is_starting = list.error == LW_NVML_SILENT;
    if (gpus->is_starting)
        return;
    for (size_t i = 0; i < list.count; i++) {
        if (!(gpus->chosen >> i & 1))
            continue;
        const struct lw_gpu_card *card = gpus->cards[gpus->count] = list.cards[i];
        gpus->latest[gpus->count].size = sizeof *gpus->latest;
        gpus->logs[gpus->count++] = lw_gpu_log_open(
            &(struct lw_gpu_identity){card->uuid, card->name, card->place.index, card->place.slot});
    }
    warn_of(gpus, &list);
}

static struct lw_gpus *open_chosen(uint64_t chosen, bool is_launchers)
{
    int saved_errno = errno;
    size_t most = (size_t)__builtin_popcountll(chosen);
    struct lw_gpus *gpus = most ? calloc(1, sizeof *gpus + most * sizeof *gpus->latest) : NULL;
    if (gpus) {
        gpus->generation = lw_recorder_generation();
        gpus->is_launchers = is_launchers;
        gpus->chosen = chosen;
        gpus->asked_ns = lw_os_monotonic_ns();
        take_cards(gpus, is_launchers ? LAUNCH_PATIENCE_NS : LW_NVML_START_NS);
    }
    if (gpus && !gpus->count && !gpus->is_starting) {
        lw_gpus_close(gpus);
        gpus = NULL;
    }
    errno = saved_errno;
    return gpus;
}

struct lw_gpus *lw_gpus_open(uint64_t chosen)
{
    return open_chosen(chosen, false);
}

struct lw_gpus *lw_gpus_open_for_launcher(uint64_t chosen)
{
    lw_nvml_adopt_server();
    return open_chosen(chosen, true);
}

/* Polling begins late with a driver that is slow to start. */
static void go_on_starting(struct lw_gpus *gpus, bool last)
{
    const struct lw_nvml_machine *machine;
    if (lw_nvml_machine(false, 0, &machine) != LW_NVML_SILENT)
        take_cards(gpus, 0);
    else if (last || lw_os_monotonic_ns() - gpus->asked_ns >= LW_NVML_START_NS)
        warn_of_driver(LW_NVML_SILENT);
}

static void note_gap(struct lw_gpus *gpus, int error)
{
    warn_of_driver(error);
    for (size_t i = 0; i < gpus->count; i++)
        lw_gpu_log_interrupt(gpus->logs[i], lw_nvml_reason(error));
}

static int ask(struct lw_gpus *gpus, const int64_t *pids, size_t pid_count, bool with_energy)
{
    int64_t *copy = realloc(gpus->pids, (pid_count + 1) * sizeof *pids);
    if (!copy)
        return LW_NVML_NO_ROOM;
    gpus->pids = pid_count ? memcpy(copy, pids, pid_count * sizeof *pids) : copy;
    unsigned queries = LW_NVML_STATE;
    queries |= pid_count ? LW_NVML_HOLDERS : 0;
    queries |= with_energy ? LW_NVML_ENERGY : 0;
    gpus->question = (struct lw_gpu_question){gpus->cards, gpus->count, queries, copy, pid_count};
    gpus->has_asked = true;
    gpus->asked_ns = lw_os_monotonic_ns();
    struct lw_nvml_call *call;
    int error = lw_gpu_ask(&gpus->question, &call);
    gpus->call = call;
    return error;
}

static void record_answer(struct lw_gpus *gpus)
{
    const struct lw_nvml_reply *reply = &gpus->call->reply;
    bool with_energy = gpus->question.queries & LW_NVML_ENERGY;
    for (size_t i = 0; i < gpus->count; i++) {
        gpus->latest[i].process_bytes = LAPWING_UNKNOWN;
        gpus->latest[i].process_unknown = NULL;
    }
    lw_gpu_interpret(&gpus->question, gpus->call, 0, gpus->latest);
    for (size_t i = 0; i < gpus->count; i++)
        lw_gpu_log_add(gpus->logs[i], &gpus->latest[i], reply->at_ns, with_energy);
    int64_t rest = reply->cost_ns * REST_PER_COST;
    gpus->next_ns = reply->at_ns + (rest < LONGEST_REST_NS ? rest : LONGEST_REST_NS);
    if (with_energy)
        gpus->next_energy_ns = gpus->asked_ns + ENERGY_INTERVAL_NS;
}

/* Returns whether the answer has come. One that is long overdue is given up, since nothing would
 * say when its figures were read. */
static bool collect(struct lw_gpus *gpus, int64_t patience_ns, bool last)
{
    int error = lw_nvml_await(gpus->call, patience_ns);
    if (error == LW_NVML_SILENT && !last &&
        lw_os_monotonic_ns() - gpus->asked_ns < LW_NVML_ANSWER_NS)
        return false;
    if (error)
        note_gap(gpus, error);
    else
        record_answer(gpus);
    lw_nvml_drop(gpus->call);
    gpus->call = NULL;
    return !error;
}

static bool take_reading(struct lw_gpus *gpus, const int64_t *pids, size_t pid_count, bool last)
{
    if (gpus->is_starting)
        go_on_starting(gpus, last);
    if (gpus->call) {
        bool has_answer = collect(gpus, last ? END_PATIENCE_NS : 0, last);
        if (!last || !has_answer)
            return has_answer;
    }
    int64_t now_ns = lw_os_monotonic_ns();
    if (!gpus->count || (now_ns < gpus->next_ns && !last))
        return false;
    int64_t patience_ns = last || !gpus->has_asked ? END_PATIENCE_NS : TURN_PATIENCE_NS;
    int error = ask(gpus, pids, pid_count, last || now_ns >= gpus->next_energy_ns);
    if (error)
        note_gap(gpus, error);
    return !error && collect(gpus, patience_ns, last);
}

bool lw_gpus_poll(struct lw_gpus *gpus, const int64_t *pids, size_t pid_count, bool last)
{
    if (!gpus || gpus->generation != lw_recorder_generation())
        return false;
    int saved_errno = errno;
    bool has_polled = take_reading(gpus, pids, pid_count, last);
    errno = saved_errno;
    return has_polled;
}

bool lw_gpus_is_waiting(const struct lw_gpus *gpus)
{
    return gpus && gpus->call;
}

size_t lw_gpus_count(const struct lw_gpus *gpus)
{
    return gpus ? gpus->count : 0;
}

const lapwing_gpu_reading *lw_gpus_latest(const struct lw_gpus *gpus, size_t position)
{
    return position < lw_gpus_count(gpus) ? &gpus->latest[position] : NULL;
}

void lw_gpus_close(struct lw_gpus *gpus)
{
    if (!gpus)
        return;
    for (size_t i = 0; i < gpus->count && gpus->generation == lw_recorder_generation(); i++)
        lw_gpu_log_close(gpus->logs[i]);
    lw_nvml_drop(gpus->call);
    if (gpus->is_launchers)
        lw_nvml_end_server();
    free(gpus->pids);
    free(gpus);
}

static const char *sum_memory(const struct lw_gpu_list *list, const int64_t *pids, size_t pid_count,
                              int64_t *total)
{
    lapwing_gpu_reading *readings = calloc(list->count, sizeof *readings);
    if (!readings)
        return "memory ran out";
    struct lw_gpu_question question = {list->cards, list->count, LW_NVML_HOLDERS, pids, pid_count};
    warn_of_driver(lw_gpu_read(&question, readings));
    const char *unknown = NULL;
    for (size_t i = 0; i < list->count && !unknown; i++) {
        unknown = readings[i].process_unknown;
        *total += readings[i].process_bytes;
    }
    free(readings);
    return unknown;
}

int64_t lw_gpu_memory_of(const int64_t *pids, size_t pid_count, const char **unknown)
{
    int saved_errno = errno;
    struct lw_gpu_list list;
    lw_gpu_list_visible(&list, false, LW_NVML_START_NS);
    warn_of_driver(list.error);
    int64_t total = 0;
    const char *reason = list.count ? sum_memory(&list, pids, pid_count, &total) : list.why_none;
    if (unknown)
        *unknown = reason;
    errno = saved_errno;
    return reason ? LAPWING_UNKNOWN : total;
}
