#include "cli/report/input.h"

#include "cli/cli.h"

#include "format/layout.h"
#include "profile/load.h"
#include "profile/read/folder.h"

#ifdef LW_HAVE_JSON
#include "cli/import/import.h"
#include "cli/json/kind.h"
#include "cli/saved/saved.h"
#endif

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int load_recording(const char *path, struct lw_load_choice choice,
                          struct lapwing_profile **profile)
{
    struct lw_load_error error;
    return lw_profile_load_chosen(path, choice, profile, &error) == 0
               ? CLI_OK
               : cli_fail("%s", error.message);
}

static bool begins_as_recording(const char *start, size_t size)
{
    return size >= strlen(LW_MAGIC) && memcmp(start, LW_MAGIC, strlen(LW_MAGIC)) == 0;
}

/* Its reader then says what is wrong with it. */
static bool is_named_as_recording(const char *path)
{
    const char *slash = strrchr(path, '/');
    return lw_is_recording_file(slash ? slash + 1 : path);
}

#ifdef LW_HAVE_JSON

static int load_report(struct json_stream *stream, struct lw_load_choice choice,
                       struct lapwing_profile **profile)
{
    if (choice.of_one_rank)
        return cli_fail("--rank needs the recording: %s is a JSON report, in which the ranks are "
                        "added up",
                        json_stream_path(stream));
    return saved_load(stream, profile);
}

static int load_trace(struct json_stream *stream, struct lw_load_choice choice,
                      struct lapwing_profile **profile)
{
    char *folder = import_for_now(stream);
    if (!folder)
        return CLI_ERROR;
    struct lw_load_error error;
    int status = CLI_OK;
    if (lw_profile_load_chosen(folder, choice, profile, &error) != 0) {
        bool names_folder = strncmp(error.message, folder, strlen(folder)) == 0;
        status = cli_fail("%s%s", names_folder ? json_stream_path(stream) : "",
                          error.message + (names_folder ? strlen(folder) : 0));
    }
    free(folder);
    return status;
}

static int load_stream(struct json_stream *stream, struct lw_load_choice choice,
                       struct lapwing_profile **profile)
{
    size_t size;
    const char *path = json_stream_path(stream), *start = json_stream_start(stream, &size);
    enum json_kind kind = json_kind_of(stream);
    if (kind == JSON_OF_REPORT)
        return load_report(stream, choice, profile);
    if (kind == JSON_OF_TRACE)
        return load_trace(stream, choice, profile);
    if (begins_as_recording(start, size) || is_named_as_recording(path))
        return load_recording(path, choice, profile);
    return cli_fail("%s is %s: " SAVED_WHAT_FITS, path,
                    kind == JSON_OF_NOTHING ? "empty"
                                            : "not a recording, a trace or a JSON report");
}

static int load_file(const char *path, struct lw_load_choice choice,
                     struct lapwing_profile **profile)
{
    struct json_stream *stream = json_stream_open(path);
    int status = stream ? load_stream(stream, choice, profile) : CLI_ERROR;
    json_stream_close(stream);
    return status;
}

#else

static int load_file(const char *path, struct lw_load_choice choice,
                     struct lapwing_profile **profile)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return cli_fail("%s cannot be read (%s)", path, strerror(errno));
    char start[sizeof LW_MAGIC];
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    if (begins_as_recording(start, size) || is_named_as_recording(path))
        return load_recording(path, choice, profile);
    return cli_fail(
        "%s is not a recording, and this lapwing was built without yajl and zlib, which "
        "read JSON: give a recording, or install libyajl-dev and zlib1g-dev and build "
        "again",
        path);
}

#endif

int cli_input_load(const char *path, struct lw_load_choice choice, struct lapwing_profile **profile)
{
    *profile = NULL;
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    if (exists && !S_ISDIR(facts.st_mode))
        return load_file(path, choice, profile);
    struct lw_load_error error;
    int status = lw_profile_load_chosen(path, choice, profile, &error);
    bool may_hold_traces = exists && status == LAPWING_ERROR_NOT_FOUND && !choice.of_one_rank;
    return status == 0
               ? CLI_OK
               : cli_fail("%s%s", error.message,
                          may_hold_traces
                              ? ". If it holds traces, make a recording of them with lapwing import"
                              : "");
}
