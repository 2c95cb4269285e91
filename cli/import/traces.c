#include "cli/import/traces.h"

#include "cli/cli.h"
#include "cli/import/import.h"
#include "cli/memory.h"
#include "cli/writer/temporary_files.h"

#include "render/document/units.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

struct trace_list {
    char **paths;
    size_t count;
    struct lw_index seen; /* By device and inode. */
};

/* Takes the path. A file that is named twice would otherwise count as two ranks. */
static void add_file(struct trace_list *list, char *path)
{
    struct stat facts;
    if (stat(path, &facts) == 0 &&
        memory_place(&list->seen, (uint64_t)facts.st_dev << 44 ^ facts.st_ino, list->count) <
            list->count)
        free(path);
    else
        *MEMORY_PUSH(list->paths, list->count) = path;
}

static int is_named_as_trace(const struct dirent *entry)
{
    return fnmatch("*.json", entry->d_name, FNM_PERIOD) == 0 ||
           fnmatch("*.json.gz", entry->d_name, FNM_PERIOD) == 0;
}

static int add_path(struct trace_list *list, const char *path)
{
    path = strcmp(path, "-") == 0 ? "/dev/stdin" : path;
    struct dirent **entries;
    int count = scandir(path, &entries, is_named_as_trace, versionsort);
    if (count < 0) {
        add_file(list, memory_need(strdup(path))); /* Opening it will say what is wrong. */
        return CLI_OK;
    }
    for (int i = 0; i < count; i++) {
        add_file(list, memory_format("%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/",
                                     entries[i]->d_name));
        free(entries[i]);
    }
    free((void *)entries);
    return count ? CLI_OK
                 : cli_fail("%s holds no trace (no .json or .json.gz file directly in it)", path);
}

static void tell(const struct import *import, size_t traces)
{
    char *skipped = skipped_list(&import->skipped, SKIP_NONE + 1, SKIP_REASONS);
    fprintf(stderr, "Imported %s event%s", lw_units_count(import->events).text,
            import->events == 1 ? "" : "s");
    if (traces > 1)
        fprintf(stderr, " from %zu traces", traces);
    fprintf(stderr, ".%s%s%s\n\n", skipped ? " Skipped " : "", skipped ? skipped : "",
            skipped ? "." : "");
    free(skipped);
}

static int import_list(const struct trace_list *list, const char *folder)
{
    struct import import = {.folder = folder, .is_of_ranks = list->count > 1};
    int status = CLI_OK;
    for (size_t i = 0; i < list->count && status == CLI_OK; i++) {
        struct json_stream *stream = json_stream_open(list->paths[i]);
        status = stream ? import_trace(&import, stream) : CLI_ERROR;
        json_stream_close(stream);
    }
    int error = status == CLI_OK ? temporary_files_publish() : 0;
    if (error)
        status = cli_fail("cannot write in %s: %s", folder, strerror(error));
    if (status == CLI_OK) {
        temporary_files_keep();
        tell(&import, list->count);
    }
    import_free(&import);
    return status;
}

int import_traces(char *const *paths, const char *folder)
{
    struct trace_list list = {0};
    int status = CLI_OK;
    for (; *paths && status == CLI_OK; paths++)
        status = add_path(&list, *paths);
    if (status == CLI_OK)
        status = import_list(&list, folder);
    for (size_t i = 0; i < list.count; i++)
        free(list.paths[i]);
    free((void *)list.paths);
    lw_index_free(&list.seen);
    return status;
}
