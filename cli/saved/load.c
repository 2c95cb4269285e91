/* The steps from a report's text to a finished profile. */
#include "cli/cli.h"
#include "cli/saved/reader.h"
#include "profile/merge/devices.h"

#include <stdlib.h>
#include <string.h>

enum {
    SCHEMA_VERSION = 1
};

/* The sums and groups are worked out again from the scopes. */
static const struct saved_list long_lists[] = {{"scopes", saved_read_scope},
                                               {"flat", saved_read_flat},
                                               {"stats", saved_read_stat},
                                               {"sums", NULL},
                                               {"groups", NULL},
                                               {"main_scopes", saved_read_main_scope},
                                               {"main_flat", saved_read_main_flat},
                                               {"main_sums", NULL},
                                               {"main_groups", NULL},
                                               {"worker_scopes", saved_read_worker_scope},
                                               {"worker_flat", saved_read_worker_flat},
                                               {"worker_sums", NULL},
                                               {"worker_groups", NULL}};

/* As in a recording, commands show which sweeps are secret, and then the candidates whose names
 * differ only in a secret are numbered in their own order. */
static const struct saved_list other_lists[] = {
    {"processes", saved_read_process}, {"benchmarks", saved_read_trial},
    {"ranks", saved_read_rank},        {"warnings", saved_read_warning},
    {"phases", saved_read_phase},      {"counters", saved_read_counter},
    {"series", saved_read_series},     {"facts", saved_read_fact},
    {"gpus", saved_read_gpu},          {"kernels", saved_read_kernel},
    {"copies", saved_read_copy},       {"barriers", saved_read_barrier},
    {"outputs", saved_read_output},    {"predictions", saved_read_predictions},
    {"operators", saved_read_pass},    {"open_stacks", saved_read_open_stack}};

static bool has_failed(const struct saved_reader *reader)
{
    return reader->bad_key || reader->builder.out_of_memory;
}

const struct saved_list *saved_long_list(const char *key)
{
    for (size_t i = 0; i < SAVED_LENGTH(long_lists); i++)
        if (strcmp(key, long_lists[i].key) == 0)
            return &long_lists[i];
    return NULL;
}

void saved_read_row(struct saved_reader *reader, const struct saved_list *list,
                    const struct json_value *row)
{
    if (!json_is(row, JSON_OBJECT))
        saved_refuse(reader, list->key, "an array of objects");
    if (list->read && !has_failed(reader))
        list->read(reader, row);
}

static void read_lists(struct saved_reader *reader, const struct saved_list *lists, size_t count)
{
    for (const struct saved_list *list = lists; list < lists + count; list++) {
        const struct json_value *rows = saved_array(reader, reader->report, list->key);
        for (size_t i = 0; i < json_length(rows); i++)
            saved_read_row(reader, list, json_item(rows, i));
    }
}

static int check_kind(const char *path, const struct json_value *report)
{
    if (json_member(report, "differences") && !json_member(report, "usage"))
        return cli_fail("%s is the result of a comparison, not a report: " SAVED_WHAT_FITS, path);
    double schema = json_number(json_member(report, "schema"));
    if (schema > SCHEMA_VERSION)
        return cli_fail("%s has schema %g, and this lapwing reads schema %d: use a newer lapwing",
                        path, schema, SCHEMA_VERSION);
    static const char *const keys[] = {"schema", "usage", "phases", "scopes"};
    for (size_t i = 0; i < SAVED_LENGTH(keys); i++)
        if (!json_member(report, keys[i]))
            return cli_fail("%s is not a Lapwing report, as it has no \"%s\": " SAVED_WHAT_FITS,
                            path, keys[i]);
    if (schema != SCHEMA_VERSION)
        return cli_fail("%s is not a Lapwing report, as its \"schema\" is not the number %d", path,
                        SCHEMA_VERSION);
    return CLI_OK;
}

static void warn_of_filter(struct saved_reader *reader, const char *missing)
{
    lw_builder_warn(&reader->builder, "filtered",
                    "The report was saved with a filter, so some %s are missing. To have them "
                    "all, save it again with no option but -o.",
                    missing);
}

static void finish(struct saved_reader *reader)
{
    saved_link_repeats(reader);
    saved_label_gpus(reader);
    lw_order_work(reader->profile);
    bool has_all_scopes = saved_finish_scopes(reader);
    if (!saved_finish_sides(reader) || !has_all_scopes)
        warn_of_filter(reader, "scopes");
    if (saved_flag(reader, reader->report, "filtered") || reader->lacks_barriers)
        warn_of_filter(reader, "stats or barriers");
    if (!has_failed(reader))
        saved_finish_stats(reader);
}

static int read_report(const char *path, struct saved_reader *reader)
{
    if (check_kind(path, reader->report) != CLI_OK)
        return CLI_ERROR;
    reader->is_late = true;
    read_lists(reader, long_lists, SAVED_LENGTH(long_lists)); /* Finds one that is no array. */
    read_lists(reader, other_lists, SAVED_LENGTH(other_lists));
    saved_read_usage(reader);
    saved_read_training(reader);
    saved_read_stacks(reader);
    if (!has_failed(reader))
        finish(reader);
    if (reader->bad_key)
        return cli_fail("%s is not a sound Lapwing report: \"%s\" should be %s", path,
                        reader->bad_key, reader->wanted);
    return reader->builder.out_of_memory ? cli_fail("%s is too large for the memory", path)
                                         : CLI_OK;
}

int saved_load(struct json_stream *stream, struct lapwing_profile **profile)
{
    const char *path = json_stream_path(stream);
    struct json_value report = {.type = JSON_NULL};
    struct saved_reader reader = {.report = &report};
    int status = CLI_OK;
    if (!lw_builder_begin(&reader.builder))
        status = cli_fail("%s is too large for the memory", path);
    reader.profile = reader.builder.profile;
    if (status == CLI_OK) {
        reader.profile->is_of_saved_report = true;
        status = saved_parse(stream, &reader, &report);
    }
    if (status == CLI_OK)
        status = read_report(path, &reader);
    json_free(&report);
    lw_strings_free(&reader.early);
    free(reader.rank_times);
    lw_builder_free(&reader.builder);
    if (status != CLI_OK)
        lw_profile_free(reader.profile);
    *profile = status == CLI_OK ? reader.profile : NULL;
    return status;
}
