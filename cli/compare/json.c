/* The comparison as JSON. docs/compare.schema.json describes it. */
#include "cli/compare/words.h"

#include "render/data/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SCHEMA_VERSION = 1,
    MOST_PAGE_RUNS = 100000 /* Over all the rows. */
};

static const char *const side_keys[] = {"base", "new"};

struct output {
    const struct cli_comparison *comparison;
    uint32_t *places; /* Of each row, in its list. */
    bool for_page;    /* Without paths, histograms, functions, or the evidence of minor scopes. */
    size_t most_runs; /* Of one side of a row. */
};

static void put_number(struct object *object, const char *key, double value, double parts,
                       const char *reason)
{
    if (isfinite(value * parts))
        lw_json_real(member(object, key), round(value * parts) / parts);
    else if (reason)
        put_unknown(object, key, reason);
    else
        lw_json_null(member(object, key));
}

static void put_ratio(struct object *object, const struct cli_comparison *comparison,
                      const struct cli_row *row)
{
    const char *reason = !row            ? "the two have no time in common"
                         : row->untested ? row->untested->text
                                         : "it is too large for a number";
    struct lw_ratio ratio =
        row ? row->ratio : (struct lw_ratio){LW_VERDICT_INCONCLUSIVE, NAN, NAN, NAN, NAN};
    lw_json_string(member(object, "name"), row ? row->name : NULL);
    lw_json_string(member(object, "candidate"), row ? row->candidate : NULL);
    if (row && !row->is_minor)
        lw_json_string(member(object, "label"), cli_label_of_row(comparison, row).text);
    lw_json_string(member(object, "verdict"), lw_verdict_name(ratio.verdict));
    put_number(object, "ratio", ratio.ratio, 1e9, reason);
    put_number(object, "low", ratio.low, 1e9, reason);
    put_number(object, "high", ratio.high, 1e9, reason);
    lw_json_bool(member(object, "paired"), row && row->paired);
}

static bool is_brief(const struct output *output, const struct cli_row *row)
{
    return output->for_page && row->kind == CLI_ROW_SCOPE && row->is_minor;
}

static void put_runs(struct object *object, const struct output *output,
                     const struct cli_figures *figures)
{
    size_t count = figures->runs ? figures->runs->count : 0, stride = count / output->most_runs + 1;
    if (stride > 1)
        lw_json_unsigned(member(object, "run_stride"), stride);
    lw_json_open(member(object, "runs"), '[');
    for (size_t i = 0; i < count; i += stride)
        lw_json_real(object->json, figures->runs->values[i]);
    lw_json_close(object->json, ']');
}

static void put_figures(struct object *parent, const struct output *output,
                        const struct cli_row *row, int side)
{
    struct lw_json *json = member(parent, side_keys[side]);
    const struct cli_figures *figures = &row->sides[side];
    if (!cli_row_is_in(row, side)) {
        lw_json_null(json);
        return;
    }
    struct object object;
    begin_object(&object, json);
    lw_json_real(member(&object, "value"), figures->value);
    put_number(&object, "count", figures->count, 1, NULL);
    lw_json_open(member(&object, "repeats"), '[');
    for (size_t i = 0; i < figures->repeat_count && !is_brief(output, row); i++)
        lw_json_real(json, cli_row_is_plain(row) ? figures->repeats[i].value
                                                 : round(figures->repeats[i].value * 100) / 100);
    lw_json_close(json, ']');
    if (row->kind == CLI_ROW_SCOPE) {
        put_number(&object, "total", figures->total, 100, NULL);
        lw_json_bool(member(&object, "estimated"), figures->estimated);
        if (!output->for_page)
            lw_json_put_histogram(&object, &(struct lw_summary){.distribution = figures->calls});
    } else {
        put_runs(&object, output, figures);
    }
    end_object(&object);
}

static void put_path(struct object *object, const struct cli_row *rows, const struct cli_row *row)
{
    const char *names[LW_LONGEST_PATH];
    size_t length = 0;
    for (; row && length < LW_LONGEST_PATH;
         row = row->parent == LW_NO_INDEX ? NULL : &rows[row->parent])
        names[length++] = row->name;
    if (row) {
        put_unknown(object, "path", "it has over 1024 names: follow parent");
        return;
    }
    lw_json_open(member(object, "path"), '[');
    while (length > 0)
        lw_json_string(object->json, names[--length]);
    lw_json_close(object->json, ']');
}

static void put_judgement(struct object *object, const struct cli_row *row)
{
    static const char *const roles[] = {"shown", "ignored", "gated", "main"};
    lw_json_bool(member(object, "fails"), row->fails);
    lw_json_string(member(object, "role"), roles[row->role]);
    if (!isnan(row->limit) && !row->untested)
        put_number(object, "limit", row->limit, 1e9, NULL);
    if (row->first_is_apart)
        lw_json_bool(member(object, "first_call_apart"), true);
    if (row->does_less)
        lw_json_bool(member(object, "does_less"), true);
}

/* The key of the list that a row is in. */
static const char *list_of(const struct cli_row *row)
{
    static const char *const keys[] = {[CLI_ROW_NAMED] = "named",    [CLI_ROW_PROGRAM] = "program",
                                       [CLI_ROW_PHASE] = "phases",   [CLI_ROW_DURATIONS] = "stats",
                                       [CLI_ROW_VALUES] = "stats",   [CLI_ROW_COUNTER] = "counters",
                                       [CLI_ROW_SCOPE] = "scopes",   [CLI_ROW_FIRST_CALL] = "calls",
                                       [CLI_ROW_PER_CALL] = "calls", [CLI_ROW_P99] = "calls",
                                       [CLI_ROW_MEMORY] = "memory",  [CLI_ROW_SET] = "",
                                       [CLI_ROW_DEVICE] = "gpus",    [CLI_ROW_KERNEL] = "kernels"};
    return keys[row->kind];
}

static void put_row(struct lw_json *json, const struct output *output, const struct cli_row *row)
{
    const struct cli_row *rows = output->comparison->rows;
    bool has_parent = row->parent != LW_NO_INDEX;
    struct object object;
    begin_object(&object, json);
    if (is_brief(output, row)) {
        lw_json_string(member(&object, "name"), row->name);
        lw_json_string(member(&object, "candidate"), row->candidate);
    } else {
        put_ratio(&object, output->comparison, row);
        put_judgement(&object, row);
    }
    if (row->is_of_tokens && output->for_page)
        lw_json_bool(member(&object, "of_tokens"), true);
    if (row->kind == CLI_ROW_MEMORY)
        lw_json_string(member(&object, "phase"), has_parent ? rows[row->parent].name : NULL);
    if (row->kind == CLI_ROW_DURATIONS || row->kind == CLI_ROW_VALUES) {
        lw_json_string(member(&object, "set"), has_parent ? rows[row->parent].name : "");
        lw_json_string(member(&object, "unit"), row->kind == CLI_ROW_VALUES ? NULL : "ns");
    }
    if (cli_row_is_plain(row))
        lw_json_string(member(&object, "better"), !row->has_direction     ? NULL
                                                  : row->is_higher_better ? "higher"
                                                                          : "lower");
    if (cli_row_is_of_calls(row)) {
        lw_json_string(member(&object, "of"), list_of(&rows[row->parent]));
        lw_json_unsigned(member(&object, "index"), output->places[row->parent]);
    }
    if (row->kind == CLI_ROW_SCOPE) {
        if (!output->for_page)
            put_path(&object, rows, row);
        put_number(&object, "parent", has_parent ? (double)output->places[row->parent] : NAN, 1,
                   NULL);
    }
    if (row->kind == CLI_ROW_KERNEL)
        lw_json_string(member(&object, "kind"), cli_words_work(row));
    if (row->kind == CLI_ROW_SCOPE || cli_row_is_of_gpu(row))
        lw_json_bool(member(&object, "scaled"), row->scaled);
    for (int side = 0; side < CLI_SIDES; side++)
        put_figures(&object, output, row, side);
    end_object(&object);
}

static void put_rows(struct object *top, const char *key, const struct output *output)
{
    lw_json_open(member(top, key), '[');
    uint32_t place = 0;
    for (size_t i = 0; i < output->comparison->row_count; i++) {
        const struct cli_row *row = &output->comparison->rows[i];
        /* A scope that never ended has no figures, but its children need it. */
        if (strcmp(list_of(row), key) == 0 &&
            (row->kind == CLI_ROW_SCOPE || cli_row_is_in(row, CLI_BASE) ||
             cli_row_is_in(row, CLI_NEW))) {
            output->places[i] = place++;
            put_row(top->json, output, row);
        }
    }
    lw_json_close(top->json, ']');
}

/* Once the kernels have their places. */
static void put_kernel_changes(struct object *top, const struct output *output)
{
    const struct cli_comparison *comparison = output->comparison;
    lw_json_open(member(top, "kernel_changes"), '[');
    for (size_t i = 0; i < comparison->kernel_change_count; i++) {
        const struct cli_row *row = comparison->kernel_changes[i].row;
        struct object object;
        begin_object(&object, top->json);
        lw_json_string(member(&object, "name"), row->name);
        lw_json_unsigned(member(&object, "index"), output->places[row - comparison->rows]);
        lw_json_string(member(&object, "what"), !cli_row_is_in(row, CLI_BASE)  ? "added"
                                                : !cli_row_is_in(row, CLI_NEW) ? "removed"
                                                : row->count_changed           ? "count"
                                                                               : "time");
        put_number(&object, "change_ns", cli_row_change(row), 100, NULL);
        end_object(&object);
    }
    lw_json_close(top->json, ']');
}

static const char *const measure_keys[] = {"cpu", "blocked"};

static void put_function_time(struct lw_json *json, const struct cli_function_time *time)
{
    struct object object;
    begin_object(&object, json);
    put_number(&object, "base_ns", time->values[CLI_BASE], 1, NULL);
    put_number(&object, "new_ns", time->values[CLI_NEW], 1, NULL);
    put_number(&object, "sampling_error_ns", time->error, 1, NULL);
    lw_json_string(member(&object, "verdict"), lw_verdict_name(time->verdict));
    end_object(&object);
}

static void put_function(struct lw_json *json, const struct cli_function *function)
{
    struct object object;
    begin_object(&object, json);
    lw_json_string(member(&object, "name"), function->name);
    lw_json_string(member(&object, "module"), *function->module ? function->module : NULL);
    const struct cli_code_place *place = &function->places[CLI_CPU];
    lw_json_string(member(&object, "file"), *place->file ? place->file : NULL);
    put_number(&object, "line", place->line ? (double)place->line : NAN, 1, NULL);
    lw_json_bool(member(&object, "with_callees"), function->is_named);
    for (int measure = 0; measure < CLI_MEASURES; measure++)
        put_function_time(member(&object, measure_keys[measure]), &function->times[measure]);
    end_object(&object);
}

static void put_functions(struct object *top, const struct cli_functions *functions)
{
    lw_json_open(member(top, "functions"), '[');
    for (size_t i = 0; i < functions->count; i++)
        put_function(top->json, &functions->list[i]);
    lw_json_close(top->json, ']');

    lw_json_open(member(top, "function_changes"), '[');
    for (size_t i = 0; i < functions->change_count; i++) {
        struct cli_function_change change = functions->changes[i];
        struct object object;
        begin_object(&object, top->json);
        lw_json_string(member(&object, "name"), change.function->name);
        lw_json_unsigned(member(&object, "index"), (uint64_t)(change.function - functions->list));
        lw_json_string(member(&object, "of"), measure_keys[change.measure]);
        lw_json_string(member(&object, "what"), !change.function->is_in[CLI_BASE]  ? "added"
                                                : !change.function->is_in[CLI_NEW] ? "removed"
                                                                                   : "time");
        put_number(&object, "change_ns", cli_time_change(cli_changed_time(change)), 1, NULL);
        end_object(&object);
    }
    lw_json_close(top->json, ']');
}

static void put_messages(struct object *parent, const char *key, const struct lw_warning *messages,
                         size_t count)
{
    lw_json_open(member(parent, key), '[');
    for (size_t i = 0; i < count; i++) {
        struct object object;
        begin_object(&object, parent->json);
        lw_json_string(member(&object, "code"), messages[i].code);
        lw_json_string(member(&object, "message"), messages[i].message);
        end_object(&object);
    }
    lw_json_close(parent->json, ']');
}

static void put_verdicts(struct object *top, const struct cli_comparison *comparison)
{
    static const char *const outcomes[] = {NULL, "passed", "none_found", "failed", "not_judged"};
    struct object object;
    begin_object(&object, member(top, "comparison"));
    put_ratio(&object, comparison, comparison->headline);
    put_number(&object, "tolerance", comparison->tolerance, 1e9, NULL);
    end_object(&object);

    begin_object(&object, member(top, "gate"));
    lw_json_string(member(&object, "outcome"), outcomes[comparison->outcome]);
    put_messages(&object, "obstacles", comparison->obstacles, comparison->obstacle_count);
    if (comparison->failure)
        lw_json_string(member(&object, "failure"), comparison->failure);
    put_number(&object, "fail_above", comparison->rules->fail_above, 1e9, NULL);
    lw_json_unsigned(member(&object, "rows_tested"), comparison->tested);
    lw_json_unsigned(member(&object, "rows_failed"), comparison->failed);
    lw_json_unsigned(member(&object, "rows_undecided"), comparison->undecided);
    end_object(&object);

    for (int side = 0; side < CLI_SIDES; side++) {
        begin_object(&object, member(top, side_keys[side]));
        lw_json_string(member(&object, "path"), comparison->sides[side].path);
        lw_json_string(member(&object, "candidate"), comparison->sides[side].candidate);
        if (comparison->sides[side].is_undated)
            put_unknown(&object, "started_unix_ns", "the trace has no date");
        else if (isnan(comparison->sides[side].started_ns))
            put_unknown(&object, "started_unix_ns", "the report does not say");
        else
            lw_json_rounded(member(&object, "started_unix_ns"), comparison->sides[side].started_ns);
        end_object(&object);
    }
}

static void put_notes(struct object *top, const struct cli_comparison *comparison)
{
    struct object object;
    put_messages(top, "warnings", comparison->warnings, comparison->warning_count);

    lw_json_open(member(top, "differences"), '[');
    for (size_t i = 0; i < comparison->setting_count; i++) {
        begin_object(&object, top->json);
        lw_json_string(member(&object, "key"), comparison->settings[i].key);
        for (int side = 0; side < CLI_SIDES; side++)
            lw_json_string(member(&object, side_keys[side]), comparison->settings[i].values[side]);
        end_object(&object);
    }
    lw_json_close(top->json, ']');

    lw_json_open(member(top, "causes"), '[');
    for (size_t i = 0; i < comparison->cause_count; i++) {
        begin_object(&object, top->json);
        lw_json_string(member(&object, "name"), comparison->causes[i].name);
        if (comparison->causes[i].is_first_call)
            lw_json_bool(member(&object, "first_call"), true);
        put_number(&object, "change_ns", comparison->causes[i].change_ns, 100, NULL);
        put_number(&object, "share", comparison->causes[i].share, 1e6, NULL);
        end_object(&object);
    }
    lw_json_close(top->json, ']');
}

static int print_json(struct output output, FILE *stream)
{
    const struct cli_comparison *comparison = output.comparison;
    output.places = calloc(comparison->row_count + 1, sizeof *output.places);
    if (!output.places)
        return LAPWING_ERROR_MEMORY;
    struct lw_buffer out;
    lw_buffer_init(&out, stream);
    struct lw_json json = {.out = &out, .broken_depth = 2};
    struct object top;
    begin_object(&top, &json);
    lw_json_unsigned(member(&top, "schema"), SCHEMA_VERSION);
    put_verdicts(&top, comparison);
    put_notes(&top, comparison);
    static const char *const lists[] = {"named",  "program", "phases",   "gpus",   "kernels",
                                        "memory", "stats",   "counters", "scopes", "calls"};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        put_rows(&top, lists[i], &output);
    put_kernel_changes(&top, &output);
    if (!output.for_page)
        put_functions(&top, &comparison->functions);
    end_object(&top);
    lw_write_char(&out, '\n');
    free(output.places);
    return lw_buffer_finish(&out);
}

int cli_comparison_print_json(const struct cli_comparison *comparison, FILE *stream)
{
    return print_json((struct output){.comparison = comparison, .most_runs = SIZE_MAX}, stream);
}

int cli_comparison_write_page_data(FILE *stream, const void *comparison)
{
    struct output output = {.comparison = comparison, .for_page = true};
    size_t lists = 0;
    for (size_t i = 0; i < output.comparison->row_count; i++)
        for (int side = 0; side < CLI_SIDES; side++)
            lists += output.comparison->rows[i].sides[side].runs != NULL;
    output.most_runs = MOST_PAGE_RUNS / (lists ? lists : 1) + 1;
    return print_json(output, stream);
}
