/* A profile for pprof: its sampled stacks under their scopes, or without any, the scopes' self
 * time. The numbers are those of the messages in pprof's profile.proto. */
#include "render/data/exports.h"

#include "base/hash.h"
#include "base/index.h"
#include "profile/view/costs.h"
#include "render/data/fields.h"
#include "render/document/gzip.h"
#include "render/document/protobuf.h"

#include <inttypes.h>
#include <stdlib.h>

enum field {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME_NS = 9,
    PROFILE_DURATION_NS = 10,
    PROFILE_DEFAULT_TYPE = 14,

    TYPE_NAME = 1,
    TYPE_UNIT = 2,

    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    SAMPLE_LABEL = 3,
    LABEL_KEY = 1,
    LABEL_TEXT = 2,

    MAPPING_ID = 1,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,

    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4,
    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,

    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_FILE = 4
};

enum value {
    CPU,
    BLOCKED,
    IDLE,
    VALUES
};

enum {
    TEXT_LIMIT = 16384,
    MOST_LINES = 64, /* Of one location. Further inlined frames start another. */
    MOST_LABELS = 5,
    ID_BYTES = 5
};

struct placed_scope {
    uint32_t shown;    /* Itself, or if it is too deep, the scope above it that stands for it. */
    uint32_t location; /* 0 until it is needed. */
};

/* A frame together with those that it is inlined into. */
struct placed_frame {
    uint32_t location; /* 0 until it is needed. */
    uint32_t caller;
    bool is_guessed;
};

/* Each field of the profile is written whole, and what it refers to is written before it. */
struct pprof {
    const struct lapwing_profile *profile;
    struct lw_index texts, mappings, functions, locations;
    uint32_t *stack; /* The ids of one sample's locations, innermost first. */
    struct placed_scope *scopes;
    struct placed_frame *frames;
    char *end; /* Of the room in which a field is built. */
    char name[TEXT_LIMIT];
    struct lw_gzip gzip;
};

struct label {
    uint32_t key, text;
};

struct line {
    uint32_t function, number;
};

static void write_field(struct pprof *pprof, const char *at)
{
    lw_gzip_write(&pprof->gzip, at, (size_t)(pprof->end - at));
}

static void write_message(struct pprof *pprof, enum field field, char *at)
{
    write_field(pprof, lw_proto_enclose(at, field, pprof->end));
}

/* Numbers keys from 1, and returns whether this one is new. */
static bool identify(struct pprof *pprof, struct lw_index *index, uint64_t key, uint32_t *id)
{
    size_t next = index->count + 1;
    *id = lw_index_get_or_put(index, key, next);
    if (*id == LW_NO_INDEX)
        lw_buffer_fail(&pprof->gzip.out, LAPWING_ERROR_MEMORY);
    return *id == next;
}

static uint32_t text_id(struct pprof *pprof, const char *text)
{
    uint32_t id = 0;
    if (*text && identify(pprof, &pprof->texts, lw_hash_text(text), &id))
        write_field(pprof, lw_proto_text(pprof->end, PROFILE_STRING, text, TEXT_LIMIT));
    return id;
}

/* Saying that it has functions keeps pprof from looking for the file's symbols. */
static uint32_t mapping_id(struct pprof *pprof, const char *module)
{
    uint32_t file = text_id(pprof, module), id;
    if (identify(pprof, &pprof->mappings, file, &id)) {
        char *at = lw_proto_number(pprof->end, MAPPING_HAS_FUNCTIONS, 1);
        at = lw_proto_number(at, MAPPING_FILE, file);
        write_message(pprof, PROFILE_MAPPING, lw_proto_number(at, MAPPING_ID, id));
    }
    return id;
}

static uint32_t function_id(struct pprof *pprof, const char *name, const char *file)
{
    uint32_t name_text = text_id(pprof, *name ? name : "\"\""), file_text = text_id(pprof, file),
             id;
    if (identify(pprof, &pprof->functions, (uint64_t)name_text << 32 | file_text, &id)) {
        char *at = lw_proto_number(pprof->end, FUNCTION_FILE, file_text);
        at = lw_proto_number(at, FUNCTION_NAME, name_text);
        write_message(pprof, PROFILE_FUNCTION, lw_proto_number(at, FUNCTION_ID, id));
    }
    return id;
}

/* Each line but the last is inlined into the next. */
static uint32_t location_id(struct pprof *pprof, const char *module, const struct line *lines,
                            size_t count)
{
    uint32_t mapping = mapping_id(pprof, module), id;
    uint64_t key = lw_hash_bytes(lines, count * sizeof *lines, lw_hash_mix(mapping));
    if (!identify(pprof, &pprof->locations, key, &id))
        return id;
    char *at = pprof->end;
    while (count-- > 0) {
        char *end = at;
        at = lw_proto_number(at, LINE_NUMBER, lines[count].number);
        at = lw_proto_number(at, LINE_FUNCTION, lines[count].function);
        at = lw_proto_enclose(at, LOCATION_LINE, end);
    }
    at = lw_proto_number(at, LOCATION_MAPPING, mapping);
    write_message(pprof, PROFILE_LOCATION, lw_proto_number(at, LOCATION_ID, id));
    return id;
}

static uint32_t location_named(struct pprof *pprof, const char *name)
{
    return location_id(pprof, "", &(struct line){function_id(pprof, name, ""), 0}, 1);
}

/* pprof's values are signed. */
static uint64_t as_value(double ns)
{
    return ns > 0 ? ns < 0x1p62 ? (uint64_t)(ns + 0.5) : UINT64_C(1) << 62 : 0;
}

static void write_sample(struct pprof *pprof, size_t depth, const double *values,
                         size_t value_count, const struct label *labels, size_t label_count)
{
    char *at = pprof->end, *end;
    while (label_count-- > 0) {
        end = at;
        at = lw_proto_number(at, LABEL_TEXT, labels[label_count].text);
        at = lw_proto_number(at, LABEL_KEY, labels[label_count].key);
        at = lw_proto_enclose(at, SAMPLE_LABEL, end);
    }
    for (end = at; value_count-- > 0;)
        at = lw_proto_varint(at, as_value(values[value_count]));
    at = lw_proto_enclose(at, SAMPLE_VALUES, end);
    for (end = at; depth-- > 0;)
        at = lw_proto_varint(at, pprof->stack[depth]);
    write_message(pprof, PROFILE_SAMPLE, lw_proto_enclose(at, SAMPLE_LOCATIONS, end));
}

/* Adds to a stack of `depth` locations, and returns its new depth. Beside functions a scope's name
 * is marked, or pprof would take it for the function of that name. */
static size_t push_scopes(struct pprof *pprof, size_t depth, uint32_t scope)
{
    const struct lapwing_profile *profile = pprof->profile;
    for (uint32_t at = scope == LW_NO_INDEX ? scope : pprof->scopes[scope].shown; at != LW_NO_INDEX;
         at = profile->scopes[at].parent) {
        if (!pprof->scopes[at].location) {
            snprintf(pprof->name, sizeof pprof->name, "%s%s",
                     profile->stacks.count ? "[scope] " : "", profile->scopes[at].name);
            pprof->scopes[at].location = location_named(pprof, pprof->name);
        }
        pprof->stack[depth++] = pprof->scopes[at].location;
    }
    return depth;
}

static struct placed_frame place_frame(struct pprof *pprof, uint32_t at)
{
    const struct lw_stacks *stacks = &pprof->profile->stacks;
    struct placed_frame placed = {0};
    struct line lines[MOST_LINES];
    size_t count = 0;
    const struct lw_frame *frame;
    do {
        frame = &stacks->frames[at];
        const char *name = stacks->functions[frame->function].name;
        lines[count++] = (struct line){function_id(pprof, name, frame->file), frame->line};
        placed.is_guessed |= frame->is_guessed;
        placed.caller = at = frame->caller;
    } while (frame->is_inlined && at != LW_NO_INDEX && count < MOST_LINES);
    placed.location = location_id(pprof, stacks->functions[frame->function].module, lines, count);
    return placed;
}

static struct label label_of(struct pprof *pprof, const char *key, const char *text)
{
    uint32_t key_id = text_id(pprof, key);
    return (struct label){key_id, text_id(pprof, text)};
}

/* As text, since pprof gives a number a unit and drops a 0. */
static struct label label_of_number(struct pprof *pprof, const char *key, int64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, number);
    return label_of(pprof, key, text);
}

static void write_stack(struct pprof *pprof, const struct lw_stack *stack)
{
    size_t depth = 0, count = 0;
    bool is_guessed = false;
    for (uint32_t at = stack->frame; at != LW_NO_INDEX; at = pprof->frames[at].caller) {
        if (!pprof->frames[at].location)
            pprof->frames[at] = place_frame(pprof, at);
        pprof->stack[depth++] = pprof->frames[at].location;
        is_guessed |= pprof->frames[at].is_guessed;
    }
    depth = push_scopes(pprof, depth, stack->scope);

    struct label labels[MOST_LABELS];
    if (stack->thread != LW_NO_INDEX) {
        const struct lw_sampled_thread *thread = &pprof->profile->stacks.threads[stack->thread];
        labels[count++] = label_of(pprof, "thread", thread->name);
        labels[count++] = label_of_number(pprof, "tid", thread->id);
        if (thread->rank >= 0)
            labels[count++] = label_of_number(pprof, "rank", thread->rank);
    }
    if (stack->activity != LW_RUNNING)
        labels[count++] = label_of(pprof, "wait", lw_activities[stack->activity]);
    if (is_guessed)
        labels[count++] = label_of(pprof, "stack", "guessed");
    double values[VALUES] = {0};
    values[stack->activity == LW_RUNNING ? CPU : stack->is_idle ? IDLE : BLOCKED] = stack->ns;
    write_sample(pprof, depth, values, VALUES, labels, count);
}

/* The first is the default. */
static void write_types(struct pprof *pprof, const char *const *names, size_t count)
{
    uint32_t unit = text_id(pprof, "nanoseconds"), first = text_id(pprof, names[0]);
    for (size_t i = 0; i < count; i++) {
        uint32_t name = text_id(pprof, names[i]);
        char *at = lw_proto_number(pprof->end, TYPE_UNIT, unit);
        write_message(pprof, PROFILE_SAMPLE_TYPE, lw_proto_number(at, TYPE_NAME, name));
    }
    write_field(pprof, lw_proto_number(pprof->end, PROFILE_DEFAULT_TYPE, first));
}

static void write_stacks(struct pprof *pprof)
{
    const struct lw_stacks *stacks = &pprof->profile->stacks;
    write_types(pprof, (const char *[]){[CPU] = "cpu", [BLOCKED] = "blocked", [IDLE] = "idle"},
                VALUES);
    for (size_t i = 0; i < stacks->count && pprof->gzip.out.status == 0; i++)
        write_stack(pprof, &stacks->list[i]);
    if (stacks->all.unexplained_ns > 0) {
        pprof->stack[0] = location_named(pprof, "(unexplained)");
        write_sample(pprof, 1, (double[VALUES]){[CPU] = stacks->all.unexplained_ns}, VALUES, NULL,
                     0);
    }
}

static void write_scopes(struct pprof *pprof)
{
    struct lw_costs costs;
    write_types(pprof, (const char *[]){"wall"}, 1);
    if (!lw_costs_compute(pprof->profile, &costs))
        lw_buffer_fail(&pprof->gzip.out, LAPWING_ERROR_MEMORY);
    for (uint32_t i = 0; i < pprof->profile->scope_count && pprof->gzip.out.status == 0; i++)
        if (costs.paths[i].self_ns > 0)
            write_sample(pprof, push_scopes(pprof, 0, i), &costs.paths[i].self_ns, 1, NULL, 0);
    lw_costs_free(&costs);
}

static int write_profile(struct pprof *pprof, FILE *stream)
{
    const struct lapwing_profile *profile = pprof->profile;
    for (uint32_t i = 0; i < profile->scope_count; i++) {
        const struct lw_scope *scope = &profile->scopes[i];
        pprof->scopes[i].shown =
            scope->depth < LW_LONGEST_PATH ? i : pprof->scopes[scope->parent].shown;
    }
    lw_gzip_begin(&pprof->gzip, stream);
    write_field(pprof, lw_proto_text(pprof->end, PROFILE_STRING, "", 0));
    if (!profile->is_undated)
        write_field(pprof,
                    lw_proto_number(pprof->end, PROFILE_TIME_NS, as_value(profile->started_ns)));
    write_field(pprof, lw_proto_number(pprof->end, PROFILE_DURATION_NS,
                                       as_value(profile->usage.wall_ns.value)));
    if (profile->stacks.count)
        write_stacks(pprof);
    else
        write_scopes(pprof);
    return lw_gzip_finish(&pprof->gzip);
}

int lw_render_pprof(const struct lapwing_profile *profile, const struct lw_render_options *options,
                    FILE *stream)
{
    (void)options;
    size_t deepest = LW_DEEPEST_STACK + LW_LONGEST_PATH + 1;
    size_t room_bytes = TEXT_LIMIT + ID_BYTES * deepest;
    struct pprof *pprof = calloc(1, sizeof *pprof + room_bytes);
    if (!pprof)
        return LAPWING_ERROR_MEMORY;
    pprof->profile = profile;
    pprof->end = (char *)(pprof + 1) + room_bytes;
    pprof->stack = calloc(deepest, sizeof *pprof->stack);
    pprof->scopes = calloc(profile->scope_count + 1, sizeof *pprof->scopes);
    pprof->frames = calloc(profile->stacks.frame_count + 1, sizeof *pprof->frames);
    int status = pprof->stack && pprof->scopes && pprof->frames ? write_profile(pprof, stream)
                                                                : LAPWING_ERROR_MEMORY;
    lw_index_free(&pprof->texts);
    lw_index_free(&pprof->mappings);
    lw_index_free(&pprof->functions);
    lw_index_free(&pprof->locations);
    free(pprof->stack);
    free(pprof->scopes);
    free(pprof->frames);
    free(pprof);
    return status;
}
