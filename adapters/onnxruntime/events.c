/* The file looks like JSON, but the runtime does not escape the names in it, so a parser would
 * refuse some models. Each event is instead taken apart at the fixed text between its fields:
 *
 *     {"cat" : "Node", ... "dur" :7,"ts" :90,"ph" : "X","name" :"NODE_kernel_time","args" : {...}},
 */
#include "events.h"

#include "status.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_names(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* Null when memory runs out. */
static const char *keep_name(struct events *events, const char *name)
{
    char **found = tfind(name, &events->names, compare_names);
    if (found)
        return *found;
    char *copy = strdup(name);
    if (copy && tsearch(copy, &events->names, compare_names))
        return copy;
    free(copy);
    return NULL;
}

static bool push(struct events *events, struct event event)
{
    if (events->count == events->capacity) {
        size_t capacity = events->capacity * 2 + 256;
        struct event *items = reallocarray(events->items, capacity, sizeof *items);
        if (!items)
            return false;
        events->items = items;
        events->capacity = capacity;
    }
    events->items[events->count++] = event;
    return true;
}

static char *after(char *text, const char *marker)
{
    char *found = text ? strstr(text, marker) : NULL;
    return found ? found + strlen(marker) : NULL;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Such times are safe to add, and to turn into nanoseconds. */
static bool is_time(int64_t us)
{
    return us >= 0 && us < INT64_MAX / 4000;
}

/* Skips an event of any other kind. Returns false when memory runs out. */
static bool add_event(struct events *events, char *text)
{
    char *category = after(text, "{\"cat\" : \"");
    char *length = after(category, "\"dur\" :");
    char *start = after(length, "\"ts\" :");
    char *name = after(start, "\"name\" :\"");
    if (!name)
        return true;
    struct event event = {strtoll(start, NULL, 10), strtoll(length, NULL, 10), NULL, NULL};
    if (!is_time(event.start_us) || !is_time(event.length_us))
        return true;
    if (starts_with(category, "Session\""))
        return !starts_with(name, "model_run\"") || push(events, event);

    char *name_end = strstr(name, "_kernel_time\",\"args\" : {");
    char *type = after(name_end, "\"op_name\" : \"");
    if (!starts_with(category, "Node\"") || !type)
        return true;
    *name_end = '\0';
    type[strcspn(type, "\"")] = '\0';
    event.node = keep_name(events, name);
    event.type = keep_name(events, type);
    return event.node && event.type && push(events, event);
}

/* An event of no length ended before a longer one began in the same microsecond. */
static int compare_events(const void *left, const void *right)
{
    const struct event *a = left;
    const struct event *b = right;
    if (a->start_us != b->start_us)
        return a->start_us < b->start_us ? -1 : 1;
    if (!a->node != !b->node)
        return a->node ? 1 : -1;
    if (!a->length_us != !b->length_us)
        return a->length_us ? 1 : -1;
    return (a->length_us < b->length_us) - (a->length_us > b->length_us);
}

/* An event's line breaks only where a name does. */
static bool read_lines(struct events *events, FILE *stream, FILE *gathered, char **text)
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

bool events_read(struct events *events, FILE *stream)
{
    *events = (struct events){0};
    char *text = NULL;
    size_t size;
    FILE *gathered = open_memstream(&text, &size);
    bool ok = gathered && read_lines(events, stream, gathered, &text);
    if (gathered)
        fclose(gathered);
    free(text);
    if (events->count)
        qsort(events->items, events->count, sizeof *events->items, compare_events);
    return ok || STATUS_FAIL("there is not enough memory to read the runtime's profile");
}

void events_free(struct events *events)
{
    free(events->items);
    tdestroy(events->names, free);
}
