#include "record/gpu_log.h"

#include "format/gpu.h"
#include "os/os.h"
#include "record/notes.h"
#include "record/recorder.h"
#include "record/series.h"
#include "record/store.h"

#include <math.h>
#include <string.h>

enum {
    LOG_LIMIT = 64,
    TRACKS = LW_GPU_POWER + 1,
    EVERY_FIGURE = (1 << LW_GPU_FIGURES) - 1
};

struct lw_gpu_log {
    struct lw_gpu_record *record;
    struct lw_series_log tracks[TRACKS];
    uint32_t pollers;
    int64_t polled_ns, energy_ns; /* The latest of each, or 0 when a watch begins. */
    int64_t newest_ns;            /* Of a reading or a reset. */
    double energy_joules;
};

/* Under the store lock. */
static struct {
    uint32_t generation, warned;
    size_t count;
    struct lw_gpu_log logs[LOG_LIMIT];
} all;

static void forget_parent(void)
{
    if (all.generation == lw_recorder_generation())
        return;
    all.generation = lw_recorder_generation();
    all.count = all.warned = 0;
}

static void copy_text(char *to, size_t size, const char *from)
{
    memcpy(to, from, strnlen(from, size - 1));
}

static struct lw_gpu_log *find_or_create(const struct lw_gpu_identity *identity)
{
    for (struct lw_gpu_log *log = all.logs; log < all.logs + all.count; log++)
        if (log->record->index == (int32_t)identity->index &&
            log->record->instance == identity->instance)
            return log;
    struct lw_gpu_record *record =
        all.count < LOG_LIMIT ? lw_notes_reserve(LW_RECORD_GPU, sizeof *record) : NULL;
    if (!record)
        return NULL;
    record->index = (int32_t)identity->index;
    record->instance = identity->instance;
    copy_text(record->uuid, sizeof record->uuid, identity->uuid);
    copy_text(record->name, sizeof record->name, identity->name);
    lw_notes_publish(record);
    all.logs[all.count] = (struct lw_gpu_log){.record = record};
    return &all.logs[all.count++];
}

struct lw_gpu_log *lw_gpu_log_open(const struct lw_gpu_identity *identity)
{
    if (!lw_recorder_start())
        return NULL;
    lw_store_lock();
    forget_parent();
    struct lw_gpu_log *log = find_or_create(identity);
    if (log && !log->pollers++)
        log->polled_ns = log->energy_ns = 0;
    lw_store_unlock();
    return log;
}

static void commit(struct lw_gpu_record *record, const struct lw_gpu_totals *totals)
{
    uint64_t next = record->sequence + 1;
    lw_copy_words(&record->totals[next & 1], totals, sizeof *totals);
    LW_PUBLISH(record->sequence, next);
}

void lw_gpu_log_close(struct lw_gpu_log *log)
{
    if (!log)
        return;
    lw_store_lock();
    struct lw_gpu_totals totals = log->record->totals[log->record->sequence & 1];
    totals.outdated = EVERY_FIGURE;
    if (!--log->pollers)
        commit(log->record, &totals);
    lw_store_unlock();
}

/* A value that is negative or NaN was not read. */
struct figure_reading {
    double value;
    const char *unknown;
    int64_t covered_ns;
};

/* The counter starts again when the driver is loaded again. */
static struct figure_reading energy_since_last(struct lw_gpu_log *log,
                                               const lapwing_gpu_reading *reading, int64_t now)
{
    struct figure_reading spent = {NAN, reading->energy_unknown, now - log->energy_ns};
    if (spent.unknown)
        return spent;
    if (log->energy_ns)
        spent.value = reading->energy_joules - log->energy_joules;
    log->energy_ns = now;
    log->energy_joules = reading->energy_joules;
    return spent;
}

static void add_figure(struct lw_gpu_record *record, struct lw_gpu_totals *totals, size_t figure,
                       struct figure_reading taken)
{
    struct lw_gpu_sum *sum = &totals->figures[figure];
    if (taken.value >= 0) {
        totals->outdated &= ~(1U << figure);
        sum->readings++;
        sum->peak = fmax(sum->peak, taken.value);
        sum->sum += taken.value * (figure == LW_GPU_ENERGY ? 1 : (double)taken.covered_ns);
        sum->covered_ns += (double)taken.covered_ns;
    } else if (taken.unknown) {
        if (!record->unknown[figure][0])
            copy_text(record->unknown[figure], LW_GPU_REASON_BYTES, taken.unknown);
        totals->reasons |= 1U << figure;
        totals->outdated |= 1U << figure;
    }
}

/* A track begins with its first known value. */
static void add_to_track(struct lw_gpu_log *log, size_t figure, int64_t now,
                         struct figure_reading taken)
{
    static const struct {
        const char *name;
        enum lw_series_unit unit;
    } kinds[TRACKS] = {{"memory", LW_SERIES_BYTES},
                       {"process memory", LW_SERIES_BYTES},
                       {"utilization", LW_SERIES_FRACTION},
                       {"memory utilization", LW_SERIES_FRACTION},
                       {"power", LW_SERIES_WATTS}};
    lw_store_lock();
    struct lw_series_log track = log->tracks[figure];
    lw_store_unlock();
    if (!track.record) {
        char name[64];
        const struct lw_gpu_record *card = log->record;
        if (card->instance < 0)
            snprintf(name, sizeof name, "gpu %d %s", card->index, kinds[figure].name);
        else
            snprintf(name, sizeof name, "gpu %d:%d %s", card->index, card->instance,
                     kinds[figure].name);
        track = lw_series_open(name, kinds[figure].unit);
        lw_store_lock();
        log->tracks[figure] = track;
        lw_store_unlock();
    }
    lw_series_add(track, now, taken.covered_ns, taken.value);
}

void lw_gpu_log_add(struct lw_gpu_log *log, const lapwing_gpu_reading *reading, int64_t at_ns,
                    bool with_energy)
{
    if (!log)
        return;
    lw_store_lock();
    if (at_ns < log->newest_ns) {
        lw_store_unlock();
        return;
    }
    int64_t covered = log->polled_ns ? at_ns - log->polled_ns : 0;
    log->polled_ns = log->newest_ns = at_ns;
    const struct figure_reading taken[LW_GPU_FIGURES] = {
        {(double)reading->used_bytes, reading->memory_unknown, covered},
        {(double)reading->process_bytes, reading->process_unknown, covered},
        {reading->utilization, reading->utilization_unknown, covered},
        {reading->memory_utilization, reading->utilization_unknown, covered},
        {reading->power_watts, reading->power_unknown, covered},
        {(double)reading->total_bytes, reading->memory_unknown, covered},
        {(double)reading->reserved_bytes, reading->reserved_unknown, covered},
        with_energy ? energy_since_last(log, reading, at_ns)
                    : (struct figure_reading){NAN, NULL, 0}};
    struct lw_gpu_totals totals = log->record->totals[log->record->sequence & 1];
    totals.last_wall_ns = lw_os_wall_ns() - (lw_os_monotonic_ns() - at_ns);
    totals.first_wall_ns = totals.first_wall_ns ? totals.first_wall_ns : totals.last_wall_ns;
    totals.watched_ns += covered;
    for (size_t figure = 0; figure < LW_GPU_FIGURES; figure++)
        add_figure(log->record, &totals, figure, taken[figure]);
    commit(log->record, &totals);
    lw_store_unlock();
    for (size_t figure = 0; figure < TRACKS; figure++)
        if (taken[figure].value >= 0)
            add_to_track(log, figure, at_ns, taken[figure]);
}

void lw_gpu_log_interrupt(struct lw_gpu_log *log, const char *reason)
{
    if (!log)
        return;
    lw_store_lock();
    struct lw_gpu_totals totals = log->record->totals[log->record->sequence & 1];
    for (size_t figure = 0; figure < LW_GPU_FIGURES; figure++)
        if (!totals.figures[figure].readings)
            add_figure(log->record, &totals, figure, (struct figure_reading){NAN, reason, 0});
    totals.outdated = EVERY_FIGURE;
    commit(log->record, &totals);
    log->polled_ns = log->energy_ns = 0;
    lw_store_unlock();
}

void lw_gpu_log_reset(void)
{
    lw_store_lock();
    forget_parent();
    for (struct lw_gpu_log *log = all.logs; log < all.logs + all.count; log++) {
        commit(log->record, &(struct lw_gpu_totals){0});
        log->polled_ns = log->energy_ns = 0;
        log->newest_ns = lw_os_monotonic_ns();
    }
    lw_store_unlock();
}

void lw_gpu_log_warn(enum lw_gpu_warning kind, const char *cause)
{
    static const struct {
        const char *code, *before, *after;
    } texts[] = {
        {"gpu_unreadable", "A GPU was left out: ", ". Run nvidia-smi to see its state."},
        {"gpu_driver", "GPU figures are missing for some or all of the time: ",
         ". Nothing else is affected. Run nvidia-smi to see the driver's state."},
        {"gpu_missing", "--gpus names a GPU that is not visible.",
         " Devices count from 0 among those in CUDA_VISIBLE_DEVICES."},
        {"gpu_order",
         "The GPUs differ in model, so CUDA may number them otherwise than Lapwing did, and the "
         "wrong one may have been sampled.",
         " Set CUDA_DEVICE_ORDER=PCI_BUS_ID, or put UUIDs in CUDA_VISIBLE_DEVICES."},
        {"gpu_profiler", "A GPU range could not start or stop NVIDIA's profiler: ",
         ". Open the range after the thread's first use of the GPU."}};
    if (!lw_recorder_start())
        return;
    char message[320];
    snprintf(message, sizeof message, "%s%s%s", texts[kind].before, cause ? cause : "",
             texts[kind].after);
    lw_store_lock();
    forget_parent();
    if (!(all.warned >> kind & 1))
        lw_notes_add(LW_RECORD_WARNING, texts[kind].code, message);
    all.warned |= 1U << kind;
    lw_store_unlock();
}
