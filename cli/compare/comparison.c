/* Makes a comparison from two reports, and owns its memory. */
#include "cli.h"
#include "compare/making.h"

#include "stats/hash.h"

#include <stdarg.h>
#include <stdlib.h>

void cli_exit_for_memory(void)
{
    exit(cli_fail("the reports are too large for the memory"));
}

void *cli_push(void *array, size_t *count, size_t item_bytes)
{
    void *item = lw_array_push(array, count, item_bytes);
    cli_require_memory(item != NULL);
    return item;
}

const char *cli_keep(struct cli_comparison *comparison, const char *text)
{
    const char *kept = text ? lw_strings_keep(&comparison->strings, text, SIZE_MAX) : NULL;
    cli_require_memory(kept || !text);
    return kept;
}

uint32_t cli_place_row(struct cli_comparison *comparison, enum cli_row_kind kind, uint32_t parent,
                       const char *candidate, const char *name)
{
    struct cli_row wanted = {.kind = kind,
                             .name = cli_keep(comparison, name),
                             .candidate = cli_keep(comparison, candidate),
                             .parent = parent};
    uint64_t owner = candidate ? lw_strings_id(wanted.candidate) + 1ULL : 0;
    uint64_t key = lw_hash_mix((uint64_t)parent << 32 | lw_strings_id(wanted.name));
    for (key ^= lw_hash_mix(owner << 8 | kind);; key++) {
        uint32_t at = lw_index_get_or_put(&comparison->row_places, key, comparison->row_count);
        cli_require_memory(at != LW_NO_INDEX);
        if (at == comparison->row_count)
            *(struct cli_row *)CLI_PUSH(comparison->rows, comparison->row_count) = wanted;
        const struct cli_row *row = &comparison->rows[at];
        if (row->kind == kind && row->parent == parent && row->name == wanted.name &&
            row->candidate == wanted.candidate)
            return at;
    }
}

void cli_warn(struct cli_comparison *comparison, const char *code, const char *format, ...)
{
    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    cli_require_memory(vasprintf(&message, format, arguments) >= 0);
    va_end(arguments);
    size_t known = comparison->strings.count;
    struct lw_warning warning = {code, cli_keep(comparison, message)};
    free(message);
    if (comparison->strings.count > known)
        *(struct lw_warning *)CLI_PUSH(comparison->warnings, comparison->warning_count) = warning;
}

static bool has_several_candidates(const json_t *report)
{
    const json_t *first = NULL, *benchmarks = json_object_get(report, "benchmarks");
    for (size_t at = 0; at < json_array_size(benchmarks); at++) {
        const json_t *list = json_object_get(json_array_get(benchmarks, at), "candidates");
        for (size_t i = 0; i < json_array_size(list); i++) {
            const json_t *name = json_object_get(json_array_get(list, i), "name");
            if (first && !json_equal(first, name))
                return true;
            first = name;
        }
    }
    return false;
}

static bool has_titled_labels(const json_t *report)
{
    const json_t *benchmarks = json_object_get(report, "benchmarks");
    for (size_t at = 0; at < json_array_size(benchmarks); at++) {
        const json_t *list = json_object_get(json_array_get(benchmarks, at), "candidates");
        for (size_t i = 0; i < json_array_size(list); i++) {
            const json_t *label = json_object_get(json_array_get(list, i), "label");
            if (label && !json_equal(label, json_object_get(json_array_get(list, i), "name")))
                return true;
        }
    }
    return false;
}

static int read_side(struct cli_reader *reader)
{
    cli_read_rows(reader);
    cli_read_context(reader);
    const char *path = reader->comparison->paths[reader->side];
    if (reader->bad_key)
        return cli_fail("%s is not a sound Lapwing report: \"%s\" should be %s", path,
                        reader->bad_key, reader->wanted);
    return CLI_OK;
}

/* A gate that compares nothing would pass for ever. */
static int check_overlap(const struct cli_comparison *comparison, bool by_candidate)
{
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        if (cli_row_is_in_both(row) && (row->candidate || !by_candidate))
            return CLI_OK;
    }
    return cli_fail("%s and %s have no %s in common", comparison->paths[CLI_BASE],
                    comparison->paths[CLI_NEW],
                    by_candidate ? "candidate's name" : "phase, scope or other figure");
}

int cli_comparison_make(struct cli_comparison *comparison)
{
    json_t *reports[CLI_SIDES] = {cli_report_load(comparison->paths[CLI_BASE])};
    if (reports[CLI_BASE])
        reports[CLI_NEW] = cli_report_load(comparison->paths[CLI_NEW]);
    int status = reports[CLI_NEW] ? CLI_OK : CLI_ERROR;
    /* Two lone candidates match whatever their names, as old.onnx and new.onnx should. */
    bool by_candidate =
        has_several_candidates(reports[CLI_BASE]) || has_several_candidates(reports[CLI_NEW]);
    bool by_benchmark = has_titled_labels(reports[CLI_BASE]) || has_titled_labels(reports[CLI_NEW]);
    for (int side = 0; side < CLI_SIDES; side++) {
        struct cli_reader reader = {comparison,   side, reports[side], by_candidate,
                                    by_benchmark, NULL, NULL};
        if (status == CLI_OK)
            status = read_side(&reader);
        json_decref(reports[side]);
    }
    if (status == CLI_OK)
        status = check_overlap(comparison, by_candidate);
    if (status == CLI_OK) {
        cli_judge(comparison);
        cli_finish_context(comparison);
    }
    return status;
}

void cli_comparison_free(struct cli_comparison *comparison)
{
    for (size_t i = 0; i < comparison->row_count; i++) {
        for (int side = 0; side < CLI_SIDES; side++) {
            struct cli_figures *figures = &comparison->rows[i].sides[side];
            free(figures->repeats);
            free(figures->runs);
            lw_distribution_free(&figures->calls);
        }
    }
    free(comparison->rows);
    free(comparison->causes);
    free(comparison->settings);
    free(comparison->shared);
    free(comparison->warnings);
    lw_index_free(&comparison->row_places);
    lw_strings_free(&comparison->strings);
}
