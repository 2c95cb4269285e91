#include "monitor/gpu_read.h"

#include "os/os.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 64,
    PROCESS_LIMIT = 1 << 16,
    WIDEST_PROCESS_BYTES = 32 /* As the first R535 drivers write them. */
};

static const char other_pids[] =
    "in a container NVIDIA's driver may list the host's pids, and it listed none of these";

/* Whether the driver's pids are known to be the ones that this process sees. */
static bool same_pids;

/* nvml.h says in one place that version 2's `used` includes `reserved`, and in another that it
 * does not. What is neither free nor reserved is right either way. */
static void read_memory(lw_nvml_device device, lapwing_gpu_reading *reading)
{
    struct lw_nvml_memory_v2 memory = {.version = LW_NVML_MEMORY_V2};
    int error = LW_NVML(memory_v2, device, &memory);
    reading->reserved_unknown = lw_nvml_reason(error);
    reading->reserved_bytes = error ? LAPWING_UNKNOWN : (int64_t)memory.reserved;
    if (error) {
        struct lw_nvml_memory_v1 older = {0};
        error = LW_NVML(memory_v1, device, &older);
        memory = (struct lw_nvml_memory_v2){0, older.total, 0, older.free, older.used};
        if (!error)
            reading->reserved_unknown = "this version of NVIDIA's driver counts it as used";
    } else if (memory.free + memory.reserved <= memory.total &&
               memory.used > memory.total - memory.free - memory.reserved) {
        memory.used = memory.total - memory.free - memory.reserved;
    }
    reading->memory_unknown = lw_nvml_reason(error);
    reading->total_bytes = error ? LAPWING_UNKNOWN : (int64_t)memory.total;
    reading->free_bytes = error ? LAPWING_UNKNOWN : (int64_t)memory.free;
    reading->used_bytes = error ? LAPWING_UNKNOWN : (int64_t)memory.used;
}

static void read_utilization(const struct lw_gpu_card *card, lapwing_gpu_reading *reading)
{
    struct lw_nvml_utilization percent = {0};
    int error = LW_NVML(utilization, card->device, &percent);
    reading->utilization_unknown = lw_nvml_reason(error);
    reading->utilization = error ? NAN : percent.gpu / 100.0;
    reading->memory_utilization = error ? NAN : percent.memory / 100.0;
}

/* The whole card's figure would count other people's work as this instance's. */
static void explain_instance(const struct lw_gpu_card *card, const char **unknown)
{
    if (card->is_instance && *unknown)
        *unknown = "a MIG instance does not report it";
}

void lw_gpu_read_state(const struct lw_gpu_card *card, lapwing_gpu_reading *reading)
{
    reading->index = (int)card->index;
    memcpy(reading->uuid, card->uuid, sizeof reading->uuid);
    memcpy(reading->name, card->name, sizeof reading->name);
    read_memory(card->device, reading);
    read_utilization(card, reading);
    unsigned milliwatts = 0;
    reading->power_unknown = lw_nvml_reason(LW_NVML(milliwatts, card->device, &milliwatts));
    reading->power_watts = reading->power_unknown ? NAN : milliwatts / 1e3;
    explain_instance(card, &reading->utilization_unknown);
    explain_instance(card, &reading->power_unknown);
}

void lw_gpu_read_energy(const struct lw_gpu_card *card, lapwing_gpu_reading *reading)
{
    unsigned long long millijoules = 0;
    reading->energy_unknown = lw_nvml_reason(LW_NVML(millijoules, card->device, &millijoules));
    reading->energy_joules = reading->energy_unknown ? NAN : (double)millijoules / 1e3;
    explain_instance(card, &reading->energy_unknown);
}

/* The caller frees `*items`, even after an error. */
static int list_processes(const struct lw_nvml_process_list *list, lw_nvml_device device,
                          char **items, unsigned *count)
{
    int error = list->read ? LW_NVML_INSUFFICIENT_SIZE : LW_NVML_FUNCTION_NOT_FOUND;
    for (unsigned capacity = FIRST_CAPACITY;
         error == LW_NVML_INSUFFICIENT_SIZE && capacity <= PROCESS_LIMIT; capacity *= 4) {
        free(*items);
        *items = calloc(capacity, WIDEST_PROCESS_BYTES);
        if (!*items)
            break;
        *count = capacity;
        error = list->read(device, count, *items);
    }
    return error;
}

/* A process can be in several lists, each time with all of its memory. */
static void note_listed(const struct lw_nvml_process_v1 *process, const int64_t *pids,
                        size_t pid_count, unsigned long long *held)
{
    for (size_t i = 0; i < pid_count; i++)
        if (pids[i] == (int64_t)process->pid) {
            same_pids = true;
            held[i] = process->bytes > held[i] ? process->bytes : held[i];
            return;
        }
}

/* Returns null, or why the memory is unknown. Only the compute list must be there. */
static const char *find_held(lw_nvml_device device, const int64_t *pids, size_t pid_count,
                             unsigned long long *held)
{
    for (size_t kind = 0; kind < LW_NVML_PROCESS_LISTS; kind++) {
        const struct lw_nvml_process_list *list = &lw_nvml.processes[kind];
        char *items = NULL;
        unsigned count = 0;
        int error = list_processes(list, device, &items, &count);
        for (size_t i = 0; !error && i < count; i++)
            note_listed((const void *)(items + i * list->item_bytes), pids, pid_count, held);
        free(items);
        if (error && kind == 0)
            return lw_nvml_reason(error);
    }
    return NULL;
}

static void read_held(lw_nvml_device device, const int64_t *pids, size_t pid_count,
                      lapwing_gpu_reading *reading)
{
    unsigned long long *held = calloc(pid_count + 1, sizeof *held);
    const char *unknown = held ? find_held(device, pids, pid_count, held) : "memory ran out";
    int64_t total = 0;
    for (size_t i = 0; i < pid_count && !unknown; i++)
        if (held[i] > INT64_MAX || __builtin_add_overflow(total, (int64_t)held[i], &total))
            unknown = "NVIDIA's driver does not track each process's memory on this system";
    free(held);
    reading->process_unknown = unknown;
    reading->process_bytes = unknown ? LAPWING_UNKNOWN : total;
}

/* Some drivers translate pids for a container, some list the host's, and some list none. There,
 * absence from a list means 0 only after one of our pids has been seen in one. */
void lw_gpu_read_processes(const struct lw_gpu_card *const *cards, size_t card_count,
                           const int64_t *pids, size_t pid_count, lapwing_gpu_reading *readings)
{
    for (size_t i = 0; i < card_count; i++)
        read_held(cards[i]->device, pids, pid_count, &readings[i]);
    same_pids = same_pids || lw_os_has_host_pids();
    for (size_t i = 0; i < card_count && !same_pids; i++)
        if (!readings[i].process_unknown) {
            readings[i].process_unknown = other_pids;
            readings[i].process_bytes = LAPWING_UNKNOWN;
        }
}
