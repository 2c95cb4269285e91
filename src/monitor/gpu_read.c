#include "monitor/gpu_read.h"

#include "format/shared.h"

#include <math.h>
#include <string.h>

static const char other_pids[] =
    "in a container NVIDIA's driver may list the host's pids, and it listed none of these";

/* Whether the driver's pids are known to be the ones that this process sees. */
static bool same_pids;

int lw_gpu_ask(const struct lw_gpu_question *question, struct lw_nvml_call **call)
{
    struct lw_nvml_request request = {.queries = question->queries};
    for (; request.count < question->card_count; request.count++)
        request.places[request.count] = question->cards[request.count]->place;
    return lw_nvml_ask(&request, call);
}

/* nvml.h says in one place that version 2's `used` includes `reserved`, and in another that it
 * does not. What is neither free nor reserved is right either way. */
static void read_memory(const struct lw_nvml_figures *figures, lapwing_gpu_reading *reading)
{
    struct lw_nvml_memory_v2 memory = figures->memory;
    int error = figures->memory_error;
    reading->reserved_unknown = lw_nvml_reason(figures->reserved_error);
    reading->reserved_bytes = figures->reserved_error ? LAPWING_UNKNOWN : (int64_t)memory.reserved;
    if (figures->reserved_error && !error)
        reading->reserved_unknown = "this version of NVIDIA's driver counts it as used";
    else if (memory.free + memory.reserved <= memory.total &&
             memory.used > memory.total - memory.free - memory.reserved)
        memory.used = memory.total - memory.free - memory.reserved;
    reading->memory_unknown = lw_nvml_reason(error);
    reading->total_bytes = error ? LAPWING_UNKNOWN : (int64_t)memory.total;
    reading->free_bytes = error ? LAPWING_UNKNOWN : (int64_t)memory.free;
    reading->used_bytes = error ? LAPWING_UNKNOWN : (int64_t)memory.used;
}

/* The whole card's figure would count other people's work as an instance's. */
static const char *whole_card_reason(const struct lw_gpu_card *card, int error)
{
    return lw_gpu_is_instance(card) && error > 0 ? "a MIG instance does not report it"
                                                 : lw_nvml_reason(error);
}

static void read_state(const struct lw_gpu_card *card, const struct lw_nvml_figures *figures,
                       lapwing_gpu_reading *reading)
{
    reading->index = (int)card->place.index;
    memcpy(reading->uuid, card->uuid, sizeof reading->uuid);
    memcpy(reading->name, card->name, sizeof reading->name);
    read_memory(figures, reading);
    reading->utilization_unknown = whole_card_reason(card, figures->utilization_error);
    reading->utilization = figures->utilization_error ? NAN : figures->percent.gpu / 100.0;
    reading->memory_utilization =
        figures->utilization_error ? NAN : figures->percent.memory / 100.0;
    reading->power_unknown = whole_card_reason(card, figures->power_error);
    reading->power_watts = figures->power_error ? NAN : figures->milliwatts / 1e3;
}

static void read_energy(const struct lw_gpu_card *card, const struct lw_nvml_figures *figures,
                        lapwing_gpu_reading *reading)
{
    reading->energy_unknown = whole_card_reason(card, figures->energy_error);
    reading->energy_joules = figures->energy_error ? NAN : (double)figures->millijoules / 1e3;
}

struct holders {
    const struct lw_nvml_holder *items;
    size_t count;
};

static unsigned long long held_by(struct holders holders, size_t position, int64_t pid)
{
    unsigned long long held = 0;
    for (const struct lw_nvml_holder *each = holders.items; each < holders.items + holders.count;
         each++)
        if (each->position == position && each->pid == pid) {
            LW_STORE(same_pids, true);
            held = each->bytes > held ? each->bytes : held;
        }
    return held;
}

static void read_held(const struct lw_gpu_question *question, struct holders holders,
                      size_t position, int error, lapwing_gpu_reading *reading)
{
    const char *unknown = lw_nvml_reason(error);
    int64_t total = 0;
    for (size_t i = 0; i < question->pid_count && !unknown; i++) {
        unsigned long long held = held_by(holders, position, question->pids[i]);
        if (held > INT64_MAX || __builtin_add_overflow(total, (int64_t)held, &total))
            unknown = "NVIDIA's driver does not track each process's memory on this system";
    }
    reading->process_unknown = unknown;
    reading->process_bytes = unknown ? LAPWING_UNKNOWN : total;
}

/* Some drivers translate pids for a container, some list the host's, and some list none. There,
 * absence from a list means 0 only after one of our pids has been seen in one. */
static void doubt_absence(lapwing_gpu_reading *readings, size_t count)
{
    if (!LW_LOAD(same_pids) && lw_os_has_host_pids())
        LW_STORE(same_pids, true);
    for (size_t i = 0; i < count && !LW_LOAD(same_pids); i++)
        if (!readings[i].process_unknown) {
            readings[i].process_unknown = other_pids;
            readings[i].process_bytes = LAPWING_UNKNOWN;
        }
}

void lw_gpu_interpret(const struct lw_gpu_question *question, const struct lw_nvml_call *call,
                      int error, lapwing_gpu_reading *readings)
{
    static const struct lw_nvml_holder nobody;
    size_t count = question->card_count, figure_bytes = count * sizeof(struct lw_nvml_figures);
    if (!error && call->reply.bytes < figure_bytes)
        error = LW_NVML_CRASHED;
    const struct lw_nvml_figures none = lw_nvml_no_figures(error);
    const struct lw_nvml_figures *answered = error ? NULL : call->body;
    struct holders holders = {&nobody, 0};
    if (answered)
        holders = (struct holders){(const void *)(answered + count),
                                   (call->reply.bytes - figure_bytes) / sizeof nobody};
    for (size_t i = 0; i < count; i++) {
        const struct lw_nvml_figures *figures = answered ? &answered[i] : &none;
        if (question->queries & LW_NVML_STATE)
            read_state(question->cards[i], figures, &readings[i]);
        if (question->queries & LW_NVML_ENERGY)
            read_energy(question->cards[i], figures, &readings[i]);
        if (question->queries & LW_NVML_HOLDERS)
            read_held(question, holders, i, figures->holders_error, &readings[i]);
    }
    if (question->queries & LW_NVML_HOLDERS)
        doubt_absence(readings, count);
}

int lw_gpu_read(const struct lw_gpu_question *question, lapwing_gpu_reading *readings)
{
    struct lw_nvml_call *call;
    int error = lw_gpu_ask(question, &call);
    if (!error)
        error = lw_nvml_await(call, LW_NVML_ANSWER_NS);
    lw_gpu_interpret(question, call, error, readings);
    lw_nvml_drop(call);
    return error;
}
