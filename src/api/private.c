#include "api/private.h"

#include "record/notes.h"
#include "record/recorder.h"
#include "record/scope.h"
#include "record/store.h"

#include <math.h>

static void add_note(enum lw_record_type type, const char *first, const char *second)
{
    if (!lw_recorder_start())
        return;
    lw_store_lock();
    lw_notes_add(type, first, second);
    lw_store_unlock();
}

void lapwing_private_fact(const char *key, const char *value)
{
    add_note(LW_RECORD_FACT, key, value);
}

void lapwing_private_warn(const char *code, const char *message)
{
    add_note(LW_RECORD_WARNING, code, message);
}

void lapwing_private_candidate(const char *name)
{
    add_note(LW_RECORD_CANDIDATE, name, "");
}

struct tick_scale {
    int64_t from_ns;
    uint64_t from;
    double ticks_per_ns;
};

static uint64_t ticks_at(const struct tick_scale *scale, int64_t ns)
{
    return scale->from + (uint64_t)llround((double)(ns - scale->from_ns) * scale->ticks_per_ns);
}

/* One scale serves all the spans: readings of their own would jitter, and break the nesting. */
void lapwing_private_spans(const struct lapwing_private_span *spans, size_t count)
{
    if (count == 0 || !lw_recorder_start())
        return;
    struct lw_anchor started = lw_header->started, now = lw_clock_anchor();
    struct tick_scale scale = {spans->start_ns, lw_clock_ticks_at(started, spans->start_ns),
                               (double)(now.ticks - started.ticks) /
                                   fmax((double)(now.monotonic_ns - started.monotonic_ns), 1)};
    uint32_t base = lw_scope_depth();
    for (size_t i = 0;
         i < count && lw_scope_open_at(spans[i].name, ticks_at(&scale, spans[i].start_ns)); i++) {
        uint32_t next_depth = i + 1 < count ? spans[i + 1].depth : 0;
        size_t at = i;
        for (uint32_t depth = spans[i].depth + 1; depth-- > next_depth;) {
            while (spans[at].depth > depth)
                at--;
            lw_scope_unwind_at(base + depth, ticks_at(&scale, spans[at].end_ns));
        }
    }
}

void *lapwing_private_record(enum lw_record_type type, const void *head, size_t head_bytes,
                             size_t more_bytes)
{
    if (!lw_recorder_start())
        return NULL;
    lw_store_lock();
    void *payload = lw_notes_reserve(type, head_bytes + more_bytes);
    if (payload) {
        memcpy(payload, head, head_bytes);
        lw_notes_publish(payload);
    }
    lw_store_unlock();
    return payload;
}

bool lapwing_private_memory(int64_t *resident, int64_t *anonymous)
{
    struct lw_os_rss rss;
    if (!lw_recorder_start() || lw_os_rss_read(&rss) != 0)
        return false;
    *resident = rss.now - (int64_t)LW_LOAD(lw_header->own_bytes);
    *anonymous = rss.now - rss.of_files;
    return true;
}

/* A file that forks take turns in cannot have the rank of one of them. */
void lapwing_private_torch_rank(uint64_t job_key, uint32_t rank, uint32_t size)
{
    if (!lw_recorder_start() || lw_header->shared_file ||
        lw_header->job_launcher == LW_JOB_TORCHRUN ||
        (lw_header->rank == rank && lw_header->job_size == size))
        return;
    LW_STORE(lw_header->job_key, job_key);
    LW_STORE(lw_header->job_size, size);
    LW_STORE(lw_header->job_launcher, LW_JOB_TORCHRUN);
    LW_PUBLISH(lw_header->rank, rank);
}

/* These records begin with their stamp. */
static void add_finding(enum lw_record_type type, const void *head, size_t head_bytes,
                        const void *rest, size_t rest_bytes)
{
    if (!lw_recorder_start())
        return;
    lw_store_lock();
    char *payload = lw_notes_reserve(type, head_bytes + rest_bytes);
    if (payload) {
        int64_t wall_ns = lw_os_wall_ns();
        memcpy(payload, head, head_bytes);
        memcpy(payload, &wall_ns, sizeof wall_ns);
        if (rest_bytes)
            memcpy(payload + head_bytes, rest, rest_bytes);
        lw_notes_publish(payload);
    }
    lw_store_unlock();
}

void lapwing_private_operators(const struct lw_operators_record *pass,
                               const struct lw_operator_entry *types)
{
    add_finding(LW_RECORD_OPERATORS, pass, sizeof *pass, types, pass->type_count * sizeof *types);
}

void lapwing_private_stage_operators(const struct lw_stage_operators_record *stage,
                                     const struct lw_operator_entry *types)
{
    add_finding(LW_RECORD_STAGE_OPERATORS, stage, sizeof *stage, types,
                stage->pass.type_count * sizeof *types);
}

void lapwing_private_tokens(const struct lw_tokens_record *run, const int64_t *next_ns)
{
    add_finding(LW_RECORD_TOKENS, run, sizeof *run, next_ns, run->new_tokens * sizeof *next_ns);
}

void lapwing_private_predictions(const struct lw_predictions_record *predictions)
{
    add_finding(LW_RECORD_PREDICTIONS, predictions, sizeof *predictions, NULL, 0);
}

void lapwing_private_output(const struct lw_output_record *output)
{
    add_finding(LW_RECORD_OUTPUT, output, sizeof *output, NULL, 0);
}
