/* Hand-built profiles for the renderers' tests. */
#ifndef LW_TESTS_TEST_RENDER_H
#define LW_TESTS_TEST_RENDER_H

#include "render/render.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define MS 1e6
#define MIB 1048576.0
#define ROOT LW_NO_INDEX

enum {
    MOST_SCOPES = 100001,
    MOST_ITEMS = 64
};

#define assert_has(text, part)                                  \
    do {                                                        \
        if (!strstr(text, part))                                \
            fail_msg("\"%s\" is not in:\n%.4000s", part, text); \
    } while (0)

#define assert_lacks(text, part)                            \
    do {                                                    \
        if (strstr(text, part))                             \
            fail_msg("\"%s\" is in:\n%.4000s", part, text); \
    } while (0)

/* One process that exited, and room for the rest. Strings are borrowed. */
struct fixture {
    struct lapwing_profile profile;
    char *output;
    struct lw_scope scopes[MOST_SCOPES], flat[MOST_ITEMS];
    struct lw_process processes[MOST_ITEMS];
    struct lw_counter counters[MOST_ITEMS];
    struct lw_phase phases[MOST_ITEMS];
    struct lw_open_stack open_stacks[MOST_ITEMS];
    struct lw_fact facts[MOST_ITEMS];
    struct lw_warning warnings[MOST_ITEMS];
};

static inline struct lw_process *add_process(struct fixture *fixture, const char *command)
{
    size_t index = fixture->profile.process_count++;
    fixture->processes[index] = (struct lw_process){.pid = 4200 + (int64_t)index,
                                                    .members = 1,
                                                    .rank = -1,
                                                    .command = command,
                                                    .host = "box",
                                                    .clock = "tsc",
                                                    .state = LW_PROCESS_EXITED,
                                                    .threads = 1};
    return &fixture->processes[index];
}

static inline int set_up(void **state)
{
    struct fixture *fixture = calloc(1, sizeof *fixture);
    if (!fixture)
        return -1;
    fixture->profile = (struct lapwing_profile){.usage = {.wall_ns = {1200 * MS, NULL},
                                                          .cpu_cores = {1.5, NULL},
                                                          .peak_rss = {48 * MIB, NULL},
                                                          .peak_pss = {NAN, "nothing sampled it"}},
                                                .started_ns = 1.7e18,
                                                .processes = fixture->processes,
                                                .scopes = fixture->scopes,
                                                .flat = fixture->flat,
                                                .counters = fixture->counters,
                                                .phases = fixture->phases,
                                                .open_stacks = fixture->open_stacks,
                                                .facts = fixture->facts,
                                                .warnings = fixture->warnings};
    add_process(fixture, "./engine --threads 2");
    *state = fixture;
    return 0;
}

static inline int tear_down(void **state)
{
    struct fixture *fixture = *state;
    for (size_t i = 0; i < fixture->profile.scope_count; i++)
        lw_distribution_free(&fixture->scopes[i].time.distribution);
    for (size_t i = 0; i < fixture->profile.counter_count; i++)
        lw_distribution_free(&fixture->counters[i].values.distribution);
    free(fixture->output);
    free(fixture);
    return 0;
}

#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

/* `count` equal values. */
static inline struct lw_summary summary_of(uint64_t count, double total)
{
    double each = count ? total / (double)count : NAN;
    struct lw_summary summary = {.count = count, .total = total, .min = each, .max = each};
    if (count && isfinite(each))
        assert_true(lw_distribution_add(&summary.distribution, each, count));
    return summary;
}

/* Add scopes depth first. Each takes its time out of its parent's self time. */
static inline uint32_t add_scope(struct fixture *fixture, uint32_t parent, const char *name,
                                 uint64_t count, double total_ns)
{
    uint32_t index = (uint32_t)fixture->profile.scope_count++;
    struct lw_scope *scope = &fixture->scopes[index];
    *scope = (struct lw_scope){.name = name, .parent = parent, .threads = 1, .self_ns = total_ns};
    scope->time = summary_of(count, total_ns);
    if (parent != ROOT) {
        scope->depth = fixture->scopes[parent].depth + 1;
        fixture->scopes[parent].self_ns = fmax(fixture->scopes[parent].self_ns - total_ns, 0);
    }
    return index;
}

static inline void leave_open(struct fixture *fixture, uint32_t scope, double ns)
{
    fixture->scopes[scope].open = 1;
    fixture->scopes[scope].open_ns = ns;
}

static inline void add_open_stack(struct fixture *fixture, uint32_t process, uint32_t scope)
{
    fixture->open_stacks[fixture->profile.open_stack_count++] =
        (struct lw_open_stack){.process = process,
                               .thread_id = fixture->processes[process].pid,
                               .thread_name = "main",
                               .scope = scope,
                               .elapsed_ns = fixture->scopes[scope].open_ns};
}

static inline struct lw_phase *add_phase(struct fixture *fixture, const char *name, int64_t *run_ns,
                                         size_t runs)
{
    struct lw_phase *phase = &fixture->phases[fixture->profile.phase_count++];
    *phase = (struct lw_phase){.name = name,
                               .runs = runs,
                               .run_ns = run_ns,
                               .kept_runs = runs,
                               .cpu_cores = {0.98, NULL},
                               .start_rss = {8 * MIB, NULL},
                               .end_rss = {16 * MIB, NULL},
                               .peak_rss = {32 * MIB, NULL},
                               .peak_rss_method = LAPWING_PEAK_EXACT};
    assert_true(lw_runs_summarize(run_ns, runs, &phase->time));
    return phase;
}

static inline void add_counter(struct fixture *fixture, const char *name, double value)
{
    fixture->counters[fixture->profile.counter_count++] =
        (struct lw_counter){.name = name, .values = summary_of(1, value), .last = value};
}

/* Fills the flat list with the first names of the tree. It borrows their distributions. */
static inline void flatten(struct fixture *fixture)
{
    size_t count = 0;
    for (size_t i = 0; i < fixture->profile.scope_count && count < MOST_ITEMS; i++) {
        const struct lw_scope *scope = &fixture->scopes[i];
        struct lw_scope *flat = fixture->flat;
        while (flat < fixture->flat + count && strcmp(flat->name, scope->name) != 0)
            flat++;
        if (flat == fixture->flat + count) {
            fixture->flat[count++] = *scope;
            continue;
        }
        flat->time.count += scope->time.count;
        flat->time.total += scope->time.total;
        flat->self_ns += scope->self_ns;
    }
    fixture->profile.flat_count = count;
}

typedef int renderer(const struct lapwing_profile *, const struct lw_render_options *, FILE *);

/* The result lasts until the next call. */
static inline const char *render(struct fixture *fixture, renderer *format,
                                 struct lw_render_options options)
{
    size_t size;
    free(fixture->output);
    flatten(fixture);
    FILE *stream = open_memstream(&fixture->output, &size);
    assert_non_null(stream);
    assert_int_equal(format(&fixture->profile, &options, stream), 0);
    fclose(stream);
    return fixture->output;
}

#endif
