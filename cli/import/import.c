#include "cli/import/import.h"

#include "cli/cli.h"
#include "cli/import/events.h"
#include "cli/import/parse.h"
#include "cli/memory.h"
#include "cli/writer/temporary_files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* September 2001. A later time is a date by itself, and no time since a boot or a start. */
#define EARLIEST_DATE_NS ((int64_t)1e18)

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static void warn(struct writer *writer, const char *code, char *message)
{
    writer_add_warning(writer, code, message);
    free(message);
}

/* A trace's own rank counts if it is of a job, or if no earlier trace has it. */
static int choose_rank(struct import *import, struct writer *writer, const char *path,
                       const struct trace_header *header)
{
    bool has_rank = header->rank >= 0 && header->rank < INT32_MAX;
    bool is_of_job = has_rank && header->ranks > 1 && header->ranks <= INT32_MAX;
    if (!is_of_job && !import->is_of_ranks)
        return CLI_OK;
    uint64_t rank = has_rank ? (uint64_t)header->rank : 0;
    if (!is_of_job && lw_index_get(&import->ranks, rank) != UINT32_MAX)
        for (rank = 0; lw_index_get(&import->ranks, rank) != UINT32_MAX;)
            rank++;
    uint32_t was_of_job = lw_index_get(&import->ranks, rank);
    if (was_of_job == false)
        return cli_fail("%s is rank %" PRIu64
                        " of a job, and an earlier trace that names no job was "
                        "given that number: name the job's traces first, or import them apart",
                        path, rank);
    if (was_of_job == true)
        warn(writer, "several_jobs",
             memory_format("Several traces are of the same rank, and its times add up over them. "
                           "To keep windows or jobs apart, import each to a folder of its own."));
    memory_place(&import->ranks, rank, is_of_job);
    writer_set_rank(writer, (int32_t)rank, is_of_job ? (uint32_t)header->ranks : 0);
    return CLI_OK;
}

static void describe(struct writer *writer, const struct trace_header *header, int64_t latest_ns)
{
    const char *const facts[][2] = {{"distributed backend", header->backend},
                                    {"CUDA runtime", header->runtime_version},
                                    {"CUDA driver", header->driver_version}};
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        if (*facts[i][1])
            writer_add_fact(writer, facts[i][0], facts[i][1]);
    writer_set_host(writer, header->host);
    if (latest_ns >= EARLIEST_DATE_NS)
        writer_set_date(writer, 0);
    else if (header->base_ns > 0)
        writer_set_date(writer, header->base_ns);
}

static void note_skipped(struct import *import, struct writer *writer,
                         const struct skipped *skipped, const char *name)
{
    char *lost = skipped_list(skipped, SKIP_FIRST_LOSS, SKIP_REASONS);
    if (lost)
        warn(writer, "skipped_events",
             memory_format("The import of %s skipped %s. No figure includes them.", name, lost));
    free(lost);
    for (size_t i = 0; i < SKIP_REASONS; i++)
        import->skipped.counts[i] += skipped->counts[i];
}

static int refuse_write(const struct import *import, const char *path, int error)
{
    if (error == EOVERFLOW)
        return cli_fail("%s has too many threads or streams: the limit is 16 million", path);
    return cli_fail("cannot import %s: writing in %s failed (%s)", path, import->folder,
                    strerror(error));
}

static int refuse_empty(const struct events *events, const struct trace_header *header,
                        const char *path, bool is_cut)
{
    if (is_cut && !events_are_of_a_trace(events))
        return cli_fail("%s is cut short, before any event: copy or save it again", path);
    if (!header->has_events)
        return cli_fail("%s is JSON, but not a Chrome trace: it has no \"traceEvents\"", path);
    if (events->items && !events_are_of_a_trace(events))
        return cli_fail("%s is JSON, but not a Chrome trace: its items have no known \"ph\"", path);
    char *skipped = skipped_list(&events->skipped, SKIP_NONE + 1, SKIP_REASONS);
    cli_fail("%s has no events to import%s%s", path, skipped ? ", only " : "",
             skipped ? skipped : "");
    free(skipped);
    return CLI_ERROR;
}

static int read_trace(struct import *import, struct json_stream *stream, struct events *events,
                      struct trace_header *header)
{
    struct writer *writer = events->tracks.writer;
    const char *path = json_stream_path(stream);
    enum json_end end = trace_parse(stream, header, events_take, events);
    if (end == JSON_FAILED)
        return CLI_ERROR;
    int error = slices_finish(&events->slices, events->latest_ns);
    if (error || writer_error(writer))
        return refuse_write(import, path, error ? error : writer_error(writer));
    events->skipped.counts[SKIP_SAMPLE] += header->stack_samples;
    if (!events->slices.added && !events->moments)
        return refuse_empty(events, header, path, end == JSON_CUT);
    import->events += events->slices.added + events->moments;
    if (end == JSON_CUT)
        warn(writer, "cut_trace",
             memory_format("%s is cut short, at line %" PRIu64 ", so the figures cover only the "
                           "events before that. Copy or save it again if you can.",
                           file_name(path), json_stream_line(stream)));
    if (!tracks_give_devices(&events->tracks, header))
        warn(writer, "unknown_launcher",
             memory_format("Several processes in %s launch GPU work, and it does not say whose "
                           "each kernel is. Import each process's own trace to see that.",
                           file_name(path)));
    note_skipped(import, writer, &events->skipped, file_name(path));
    describe(writer, header, events->latest_ns);
    return choose_rank(import, writer, path, header);
}

static int check_start(struct json_stream *stream)
{
    size_t size;
    const char *start = json_stream_start(stream, &size);
    size_t at = json_skip_space(start, size, 0);
    if (at == size ? size == JSON_START_BYTES : start[at] == '[' || start[at] == '{')
        return CLI_OK;
    return cli_fail("%s is %s", json_stream_path(stream),
                    at == size ? "empty"
                               : "not a Chrome trace: give the JSON file, plain or gzipped, that a "
                                 "tool such as torch.profiler wrote");
}

int import_trace(struct import *import, struct json_stream *stream)
{
    if (check_start(stream) != CLI_OK)
        return CLI_ERROR;
    const char *path = json_stream_path(stream);
    struct writer *writer = writer_open(import->folder);
    struct events events;
    struct trace_header header;
    events_begin(&events, writer, import->folder, file_name(path));
    int status = read_trace(import, stream, &events, &header);
    events_free(&events);
    free(header.devices);
    if (status != CLI_OK) {
        writer_abandon(writer);
        return status;
    }
    int error = writer_finish(writer);
    return error ? refuse_write(import, path, error) : CLI_OK;
}

void import_free(struct import *import)
{
    lw_index_free(&import->ranks);
}

char *import_for_now(struct json_stream *stream)
{
    const char *place = getenv("TMPDIR");
    place = place && *place ? place : P_tmpdir;
    char *folder = memory_format("%s/lapwing-XXXXXX", place);
    struct import import = {.folder = folder};
    int error = mkdtemp(folder) ? 0 : errno, status = CLI_OK;
    if (!error) {
        temporary_files_add(folder, true);
        status = import_trace(&import, stream);
        error = status == CLI_OK ? temporary_files_publish() : 0;
    }
    if (error)
        status =
            cli_fail("cannot import %s: writing in %s failed (%s). Set TMPDIR to another folder",
                     json_stream_path(stream), place, strerror(error));
    import_free(&import);
    if (status == CLI_OK)
        return folder;
    free(folder);
    return NULL;
}
