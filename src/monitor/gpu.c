#include "monitor/gpu.h"

#include "monitor/gpu_read.h"
#include "os/os.h"
#include "record/gpu_log.h"
#include "record/recorder.h"

#include <errno.h>
#include <stdlib.h>

enum {
    REST_PER_COST = 49,
    LONGEST_REST_NS = 1000000000,
    ENERGY_INTERVAL_NS = 1000000000
};

struct lw_gpus {
    uint32_t generation; /* A forked child must not use its parent's handles. */
    size_t count;
    int64_t next_ns, next_energy_ns;
    const struct lw_gpu_card *cards[LW_GPU_LIMIT];
    struct lw_gpu_log *logs[LW_GPU_LIMIT];
    lapwing_gpu_reading latest[];
};

static void warn_of(const struct lw_gpu_list *list)
{
    if (list->fault)
        lw_gpu_log_warn(LW_GPU_WARNING_UNREADABLE, list->fault);
    if (list->order_is_guess)
        lw_gpu_log_warn(LW_GPU_WARNING_ORDER, NULL);
}

static struct lw_gpus *open_chosen(uint64_t chosen)
{
    struct lw_gpu_list list;
    lw_gpu_list_visible(&list);
    warn_of(&list);
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++)
        if (chosen >> i & 1)
            list.cards[count++] = list.cards[i];
    struct lw_gpus *gpus = count ? calloc(1, sizeof *gpus + count * sizeof *gpus->latest) : NULL;
    if (!gpus)
        return NULL;
    gpus->generation = lw_recorder_generation();
    gpus->count = count;
    for (size_t i = 0; i < count; i++) {
        const struct lw_gpu_card *card = gpus->cards[i] = list.cards[i];
        gpus->latest[i].size = sizeof *gpus->latest;
        gpus->logs[i] = lw_gpu_log_open(&(struct lw_gpu_identity){
            card->uuid, card->name, card->index, card->is_instance ? card->slot : -1});
    }
    return gpus;
}

struct lw_gpus *lw_gpus_open(uint64_t chosen)
{
    int saved_errno = errno;
    struct lw_gpus *gpus = chosen ? open_chosen(chosen) : NULL;
    errno = saved_errno;
    return gpus;
}

/* Returns how long it took, without the energy counters and the wait for the lock. */
static int64_t read_cards(struct lw_gpus *gpus, const int64_t *pids, size_t pid_count,
                          bool with_energy)
{
    lw_nvml_lock();
    int64_t started = lw_os_monotonic_ns();
    for (size_t i = 0; i < gpus->count; i++) {
        lw_gpu_read_state(gpus->cards[i], &gpus->latest[i]);
        gpus->latest[i].process_bytes = LAPWING_UNKNOWN;
        gpus->latest[i].process_unknown = NULL;
    }
    if (pid_count)
        lw_gpu_read_processes(gpus->cards, gpus->count, pids, pid_count, gpus->latest);
    int64_t cost = lw_os_monotonic_ns() - started;
    for (size_t i = 0; i < gpus->count && with_energy; i++)
        lw_gpu_read_energy(gpus->cards[i], &gpus->latest[i]);
    lw_nvml_unlock();
    return cost;
}

bool lw_gpus_sample(struct lw_gpus *gpus, const int64_t *pids, size_t pid_count, bool last)
{
    if (!gpus || gpus->generation != lw_recorder_generation())
        return false;
    int64_t now = lw_os_monotonic_ns();
    if (now < gpus->next_ns && !last)
        return false;
    int saved_errno = errno;
    bool with_energy = last || now >= gpus->next_energy_ns;
    int64_t rest = read_cards(gpus, pids, pid_count, with_energy) * REST_PER_COST;
    for (size_t i = 0; i < gpus->count; i++)
        lw_gpu_log_add(gpus->logs[i], &gpus->latest[i], with_energy);
    gpus->next_ns = lw_os_monotonic_ns() + (rest < LONGEST_REST_NS ? rest : LONGEST_REST_NS);
    if (with_energy)
        gpus->next_energy_ns = now + ENERGY_INTERVAL_NS;
    errno = saved_errno;
    return true;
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
    for (size_t i = 0; i < lw_gpus_count(gpus) && gpus->generation == lw_recorder_generation(); i++)
        lw_gpu_log_close(gpus->logs[i]);
    free(gpus);
}

static const char *sum_memory(const struct lw_gpu_list *list, const int64_t *pids, size_t pid_count,
                              int64_t *total)
{
    lapwing_gpu_reading *readings = calloc(list->count, sizeof *readings);
    if (!readings)
        return "memory ran out";
    lw_nvml_lock();
    lw_gpu_read_processes(list->cards, list->count, pids, pid_count, readings);
    lw_nvml_unlock();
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
    lw_gpu_list_visible(&list);
    int64_t total = 0;
    const char *reason = list.count ? sum_memory(&list, pids, pid_count, &total) : list.why_none;
    if (unknown)
        *unknown = reason;
    errno = saved_errno;
    return reason ? LAPWING_UNKNOWN : total;
}
