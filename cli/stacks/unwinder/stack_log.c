#include "cli/stacks/unwinder/stack_log.h"

#include "cli/memory.h"
#include "cli/stacks/unwinder/stack_pages.h"

#include "api/private.h"
#include "base/hash.h"
#include "base/utf8.h"
#include "record/store.h"

#define OMITTED "[omitted]"

enum {
    LONGEST_TEXT = 2047,
    MOST_TEXT_BYTES = 8 << 20,
    MOST_SITES_WITH_LINES = 64 << 10,
    MOST_SITES = 160 << 10,
    OWN_THREAD_ROWS = 256,
    NAMED_THREAD_ROWS = 512,
    PROGRAM_THREAD_ROWS = 1024,
    MOST_PRESENTS = 4096,
    /* Past each, a new weight loses its callers, and then its scope and its thread. */
    WEIGHTS_WITH_CALLERS = 96 << 10,
    WEIGHTS_WITH_SCOPES = 128 << 10,
    KEPT_OUTERMOST = 6,
    SIGHTINGS = 1 << 16,
    /* Bytes of frames and weights, up to which a stack that keeps coming back is kept whole. */
    ROOM_FOR_FREQUENT = 3 << 20
};

/* The ways to keep a stack, from the fullest. */
enum form {
    WHOLE,
    PYTHON_LINES, /* Native callers have no lines. */
    LAST_LINE,    /* No caller has. */
    BOTH_ENDS,    /* The middle is left out. */
    LAST_SITE,    /* So is the start. */
    LAST_FUNCTION
};

/* A stack is added in a form while frames and weights take under `room` bytes, or once it has been
 * seen so many times. So what is hot stays whole, even if it begins late. */
static const struct {
    size_t room;
    uint16_t sightings;
} admissions[] = {[WHOLE] = {384 << 10, 24},     [PYTHON_LINES] = {768 << 10, 24},
                  [LAST_LINE] = {1152 << 10, 4}, [BOTH_ENDS] = {1408 << 10, 4},
                  [LAST_SITE] = {2048 << 10, 4}, [LAST_FUNCTION] = {SIZE_MAX, 1}};

/* A stack that was refused. Another with the same low bits takes its place. */
struct sighting {
    uint16_t tag, count;
};

struct stack_log {
    struct lw_stacks_record *record;
    struct stack_pages lists[LW_STACK_LISTS];
    struct lw_index numbers[LW_STACK_LISTS]; /* By a key of the item. */
    size_t text_bytes;
    uint32_t *bare_sites; /* By a site's number: the same with no line, once that is known. */
    uint32_t *free_presents;
    size_t bare_site_count, free_present_count;
    uint32_t omitted; /* The site that stands for what is left out. */
    bool has_warned;
    struct sighting sightings[SIGHTINGS];
};

static void *item_of(const struct stack_log *log, enum lw_stack_list list, uint32_t number)
{
    return stack_pages_item(&log->lists[list], number);
}

static uint32_t find(const struct stack_log *log, enum lw_stack_list list, uint64_t key)
{
    return lw_index_get(&log->numbers[list], key) + 1;
}

static void warn_of_bound(struct stack_log *log)
{
    if (!log->has_warned)
        lapwing_private_warn("stacks_shortened",
                             "There were too many different stacks to keep, so rare ones have "
                             "\"" OMITTED "\" for their callers, whose totals are too low. Each "
                             "function's own time is right. Sample a shorter run to keep them.");
    log->has_warned = true;
}

static uint32_t add(struct stack_log *log, enum lw_stack_list list, uint64_t key, const void *item,
                    size_t bytes)
{
    uint32_t number = stack_pages_add(&log->lists[list], item, bytes);
    if (number)
        memory_place(&log->numbers[list], key, number - 1);
    return number;
}

static uint32_t log_text(struct stack_log *log, const char *text)
{
    size_t length = text ? strnlen(text, LONGEST_TEXT) : 0;
    while (length && lw_utf8_continues(text[length]))
        length--;
    if (!length)
        return 0;
    uint64_t key = lw_hash_bytes(text, length, 0);
    uint32_t number = find(log, LW_STACK_TEXTS, key);
    if (number || log->text_bytes > MOST_TEXT_BYTES)
        return number;
    char ended[LONGEST_TEXT + 1];
    memcpy(ended, text, length);
    ended[length] = '\0';
    log->text_bytes += length + 1;
    return add(log, LW_STACK_TEXTS, key, ended, length + 1);
}

static uint32_t log_site(struct stack_log *log, struct lw_stack_site site)
{
    size_t count = log->lists[LW_STACK_SITES].count;
    uint32_t number = find(log, LW_STACK_SITES, lw_hash_bytes(&site, sizeof site, 0));
    if (number)
        return number;
    site.line = count < MOST_SITES_WITH_LINES ? site.line : 0;
    uint64_t key = lw_hash_bytes(&site, sizeof site, 0);
    number = find(log, LW_STACK_SITES, key);
    return number || count >= MOST_SITES ? number
                                         : add(log, LW_STACK_SITES, key, &site, sizeof site);
}

uint32_t stack_log_site(struct stack_log *log, const struct logged_site *site)
{
    struct lw_stack_site kept = {.function = log_text(log, site->function),
                                 .line = site->line,
                                 .kind = (uint8_t)site->kind,
                                 .is_inlined = site->is_inlined,
                                 .is_guessed = site->is_guessed};
    kept.file = log_text(log, site->file);
    kept.module = log_text(log, site->module);
    uint32_t number = kept.function ? log_site(log, kept) : 0;
    if (!number)
        warn_of_bound(log);
    return number;
}

static uint32_t without_line(struct stack_log *log, uint32_t number)
{
    while (log->bare_site_count <= number)
        MEMORY_PUSH(log->bare_sites, log->bare_site_count);
    if (!log->bare_sites[number]) {
        struct lw_stack_site site = *(struct lw_stack_site *)item_of(log, LW_STACK_SITES, number);
        site.line = 0;
        uint32_t bare = log_site(log, site);
        log->bare_sites[number] = bare ? bare : number;
    }
    return log->bare_sites[number];
}

static uint32_t site_in(struct stack_log *log, enum form form, uint32_t number, bool is_last)
{
    if (!number)
        return log->omitted;
    const struct lw_stack_site *site = item_of(log, LW_STACK_SITES, number);
    bool keeps_line = form == WHOLE || (is_last && form != LAST_FUNCTION) ||
                      (form == PYTHON_LINES && site->kind == LW_FUNCTION_PYTHON);
    return keeps_line || !site->line ? number : without_line(log, number);
}

/* Returns how many sites the stack has in that form. */
static size_t shape(struct stack_log *log, enum form form, const uint32_t *sites, size_t count,
                    uint32_t shaped[static LW_DEEPEST_STACK])
{
    size_t head = form < BOTH_ENDS ? LW_DEEPEST_STACK / 2 : form == BOTH_ENDS ? KEPT_OUTERMOST : 0;
    size_t tail = form < BOTH_ENDS ? LW_DEEPEST_STACK - head - 1 : 1, length = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == head && count > head + tail + (head > 0)) {
            shaped[length++] = log->omitted;
            i = count - tail;
        }
        shaped[length++] = site_in(log, form, sites[i], i + 1 == count);
    }
    return length;
}

static bool is_admitted(struct stack_log *log, enum form form, const uint32_t *sites, size_t count)
{
    size_t used = log->lists[LW_STACK_FRAMES].count * sizeof(struct lw_stack_frame) +
                  log->lists[LW_STACK_WEIGHTS].count * sizeof(struct lw_stack_weight);
    if (used < admissions[form].room)
        return true;
    if (used >= ROOM_FOR_FREQUENT)
        return false;
    uint64_t hash = lw_hash_bytes(sites, count * sizeof *sites, form);
    struct sighting *seen = &log->sightings[hash % SIGHTINGS];
    if (seen->tag != (uint16_t)(hash >> 48))
        *seen = (struct sighting){.tag = (uint16_t)(hash >> 48)};
    return ++seen->count >= admissions[form].sightings;
}

/* 0 if the stack is new in this form, and is refused. */
static uint32_t place(struct stack_log *log, enum form form, const uint32_t *sites, size_t count)
{
    uint32_t at = 0;
    bool may_add = false;
    for (size_t i = 0; i < count; i++) {
        struct lw_stack_frame frame = {at, sites[i]};
        uint64_t key = (uint64_t)frame.caller << 32 | frame.site;
        at = find(log, LW_STACK_FRAMES, key);
        may_add = may_add || (!at && is_admitted(log, form, sites, count));
        if (!at && may_add)
            at = add(log, LW_STACK_FRAMES, key, &frame, sizeof frame);
        if (!at)
            break;
    }
    return at;
}

static uint32_t place_from(struct stack_log *log, enum form form, const uint32_t *sites,
                           size_t count)
{
    uint32_t shaped[LW_DEEPEST_STACK], at = 0;
    for (; !at && form <= LAST_FUNCTION; form++) {
        if (form >= BOTH_ENDS)
            warn_of_bound(log);
        at = place(log, form, shaped, shape(log, form, sites, count, shaped));
    }
    return at;
}

uint32_t stack_log_stack(struct stack_log *log, const uint32_t *sites, size_t count)
{
    return place_from(log, WHOLE, sites, count);
}

/* A row for all the threads that have these names. With many rows, the names count for less. */
static uint32_t shared_row(struct stack_log *log, struct lw_stack_thread row)
{
    size_t count = log->lists[LW_STACK_THREADS].count;
    for (;;) {
        const uint32_t names[] = {row.program, row.name, row.is_main};
        uint64_t key = lw_hash_bytes(names, sizeof names, 0);
        uint32_t number = find(log, LW_STACK_THREADS, key);
        if (number)
            return number;
        if (row.name && count >= NAMED_THREAD_ROWS)
            row.name = 0;
        else if (row.program && count >= PROGRAM_THREAD_ROWS)
            row.program = 0;
        else
            return add(log, LW_STACK_THREADS, key, &row, sizeof row);
    }
}

static void count_member(struct stack_log *log, uint32_t number, int change)
{
    struct lw_stack_thread *row = number ? item_of(log, LW_STACK_THREADS, number) : NULL;
    if (row)
        LW_STORE(row->members, row->members + (uint32_t)change);
}

static void name_row(struct stack_log *log, struct logged_thread *thread,
                     struct lw_stack_thread named)
{
    struct stack_pages *rows = &log->lists[LW_STACK_THREADS];
    if (thread->row && thread->row <= OWN_THREAD_ROWS) {
        struct lw_stack_thread *row = stack_pages_item(rows, thread->row);
        LW_PUBLISH(row->program, named.program);
        LW_PUBLISH(row->name, named.name);
        return;
    }
    count_member(log, thread->row, -1);
    thread->row = rows->count < OWN_THREAD_ROWS ? stack_pages_add(rows, &named, sizeof named)
                                                : shared_row(log, named);
    count_member(log, thread->row, 1);
}

static void change_present(struct stack_log *log, uint32_t number, struct lw_stack_present to)
{
    struct lw_stack_present *present = item_of(log, LW_STACK_PRESENTS, number);
    to.sequence = present->sequence + 1;
    LW_STORE(present->sequence, to.sequence);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    lw_copy_words(present, &to, sizeof to);
    LW_PUBLISH(present->sequence, to.sequence + 1);
}

static uint32_t claim_present(struct stack_log *log)
{
    struct stack_pages *presents = &log->lists[LW_STACK_PRESENTS];
    struct lw_stack_present empty = {0};
    if (log->free_present_count)
        return log->free_presents[--log->free_present_count];
    return presents->count < MOST_PRESENTS ? stack_pages_add(presents, &empty, sizeof empty) : 0;
}

void stack_log_name_thread(struct stack_log *log, struct logged_thread *thread, int32_t pid,
                           int32_t id, const char *program, const char *name)
{
    struct lw_stack_thread named = {.pid = pid, .id = id, .is_main = pid == id};
    named.program = log_text(log, program);
    named.name = log_text(log, name);
    name_row(log, thread, named);
    if (!thread->present)
        thread->present = claim_present(log);
    if (!thread->present)
        return;
    struct lw_stack_present present =
        *(struct lw_stack_present *)item_of(log, LW_STACK_PRESENTS, thread->present);
    present.pid = pid;
    present.id = id;
    present.name = named.name;
    change_present(log, thread->present, present);
}

static uint64_t key_of(const struct lw_stack_weight *weight)
{
    return lw_hash_bytes(weight, offsetof(struct lw_stack_weight, samples), 0);
}

/* There are then at most as many more weights as there are functions and activities. */
static void coarsen(struct stack_log *log, struct lw_stack_weight *weight)
{
    const struct lw_stack_frame *last = item_of(log, LW_STACK_FRAMES, weight->frame);
    const uint32_t sites[] = {log->omitted, last->site};
    weight->frame = place_from(log, LAST_FUNCTION, sites, 2);
    if (log->lists[LW_STACK_WEIGHTS].count < WEIGHTS_WITH_SCOPES ||
        find(log, LW_STACK_WEIGHTS, key_of(weight)))
        return;
    const struct lw_stack_thread *row = item_of(log, LW_STACK_THREADS, weight->thread);
    weight->scope = 0;
    weight->thread = shared_row(log, (struct lw_stack_thread){.pid = row->pid, .id = row->id});
}

void stack_log_add(struct stack_log *log, const struct logged_thread *thread,
                   const struct logged_sample *sample)
{
    struct lw_stack_weight more = {sample->scope,    sample->stack,   thread->row,
                                   sample->activity, sample->samples, sample->ns};
    if (!more.frame || !more.thread)
        return;
    uint32_t number = find(log, LW_STACK_WEIGHTS, key_of(&more));
    if (!number && log->lists[LW_STACK_WEIGHTS].count >= WEIGHTS_WITH_CALLERS) {
        coarsen(log, &more);
        number = find(log, LW_STACK_WEIGHTS, key_of(&more));
    }
    if (number) {
        struct lw_stack_weight *weight = item_of(log, LW_STACK_WEIGHTS, number);
        LW_ADD(weight->samples, more.samples);
        LW_ADD(weight->ns, more.ns);
    } else if (more.frame && more.thread) {
        add(log, LW_STACK_WEIGHTS, key_of(&more), &more, sizeof more);
    }
}

void stack_log_add_queued(struct stack_log *log, const struct logged_thread *thread, uint64_t ns)
{
    struct lw_stack_thread *row = thread->row ? item_of(log, LW_STACK_THREADS, thread->row) : NULL;
    if (row)
        LW_ADD(row->queued_ns, ns);
}

void stack_log_show(struct stack_log *log, struct logged_thread *thread,
                    const struct logged_sample *sample, int64_t since_wall_ns)
{
    if (!thread->present)
        return;
    struct lw_stack_present present =
        *(struct lw_stack_present *)item_of(log, LW_STACK_PRESENTS, thread->present);
    present.frame = sample->stack;
    present.activity = sample->activity;
    present.scope = sample->scope;
    present.since_wall_ns = since_wall_ns;
    change_present(log, thread->present, present);
}

void stack_log_end_thread(struct stack_log *log, struct logged_thread *thread)
{
    if (!thread->present)
        return;
    change_present(log, thread->present, (struct lw_stack_present){0});
    *MEMORY_PUSH(log->free_presents, log->free_present_count) = thread->present;
    thread->present = 0;
}

struct stack_log *stack_log_open(uint64_t process_key, uint32_t rate_hz)
{
    struct lw_stacks_record head = {.process_key = process_key, .rate_hz = rate_hz};
    struct lw_stacks_record *record =
        lapwing_private_record(LW_RECORD_STACKS, &head, sizeof head, 0);
    if (!record)
        return NULL;
    struct stack_log *log = memory_need(calloc(1, sizeof *log));
    log->record = record;
    for (enum lw_stack_list kind = 0; kind < LW_STACK_LISTS; kind++)
        log->lists[kind] = (struct stack_pages){.kind = kind, .first = &record->lists[kind]};
    log->omitted =
        stack_log_site(log, &(struct logged_site){.function = OMITTED, .kind = LW_FUNCTION_CUT});
    if (log->omitted)
        return log;
    stack_log_close(log);
    return NULL;
}

void stack_log_set_flag(struct stack_log *log, enum lw_stacks_flag flag)
{
    LW_PUBLISH(log->record->flags, log->record->flags | flag);
}

void stack_log_close(struct stack_log *log)
{
    if (!log)
        return;
    lw_store_lock();
    lw_store_anchor();
    lw_store_unlock();
    for (size_t i = 0; i < LW_STACK_LISTS; i++) {
        stack_pages_free(&log->lists[i]);
        lw_index_free(&log->numbers[i]);
    }
    free(log->bare_sites);
    free(log->free_presents);
    free(log);
}
