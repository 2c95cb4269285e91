/* The file looks like JSON, but the runtime does not escape the names in it, so a parser would
 * refuse some models. Each event is instead taken apart at the fixed text between its fields:
 *
 *     {"cat" : "Node", ... "dur" :7,"ts" :90,"ph" : "X","name" :"NODE_kernel_time","args" : {...}},
 */
#include "profile_file.h"

#include "worker/status.h"

#include "base/prefix.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The runtime chooses the file's name, and keeps it open. Unlinked, it can never be left behind. */
FILE *profile_file_take(const char *folder)
{
    FILE *stream = NULL;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && !stream && (entry = readdir(listing));) {
        if (*entry->d_name == '.')
            continue;
        stream = fdopen(openat(dirfd(listing), entry->d_name, O_RDONLY | O_CLOEXEC), "r");
        unlinkat(dirfd(listing), entry->d_name, 0);
    }
    if (listing)
        closedir(listing);
    if (!stream)
        status_set_error("the runtime's profiler made no file in %s", folder);
    return stream;
}

static char *after(char *text, const char *marker)
{
    char *found = text ? strstr(text, marker) : NULL;
    return found ? found + strlen(marker) : NULL;
}

/* -1 if it is out of range. */
static int64_t in_ns(const char *microseconds)
{
    long long us = strtoll(microseconds, NULL, 10);
    return us >= 0 && us < INT64_MAX / 1000 ? us * 1000 : -1;
}

/* Skips an event of any other kind. Returns false when memory runs out. */
static bool add_event(struct operator_events *events, char *text)
{
    char *category = after(text, "{\"cat\" : \"");
    char *length = after(category, "\"dur\" :");
    char *start = after(length, "\"ts\" :");
    char *name = after(start, "\"name\" :\"");
    if (!name)
        return true;
    struct operator_event event = {.start_ns = in_ns(start), .length_ns = in_ns(length)};
    if (lw_starts_with(category, "Session\""))
        return !lw_starts_with(name, "model_run\"") || operator_events_add(events, event);

    char *name_end = strstr(name, "_kernel_time\",\"args\" : {");
    char *type = after(name_end, "\"op_name\" : \"");
    if (!lw_starts_with(category, "Node\"") || !type)
        return true;
    *name_end = '\0';
    type[strcspn(type, "\"")] = '\0';
    event.node = name;
    event.type = type;
    return operator_events_add(events, event);
}

/* An event's line breaks only where a name does. */
static bool read_lines(struct operator_events *events, FILE *stream, FILE *gathered, char **text)
{
    char *line = NULL;
    size_t capacity = 0;
    bool ok = true;
    while (ok && getline(&line, &capacity, stream) > 0) {
        fputs(line, gathered);
        if (!strstr(line, "\",\"args\" : {"))
            continue;
        ok = fputc('\0', gathered) != EOF && fflush(gathered) == 0 && add_event(events, *text);
        rewind(gathered);
    }
    free(line);
    return ok;
}

bool profile_file_read(struct operator_events *events, FILE *stream)
{
    char *text = NULL;
    size_t size;
    FILE *gathered = open_memstream(&text, &size);
    bool ok = gathered && read_lines(events, stream, gathered, &text);
    if (gathered)
        fclose(gathered);
    free(text);
    return ok || STATUS_FAIL("there is not enough memory to read the runtime's profile");
}
