#include "cli/import/parse.h"

#include "cli/import/fields.h"
#include "cli/import/packed.h"
#include "cli/json/layouts.h"
#include "cli/memory.h"

#include <string.h>

enum {
    KNOWN_LEVELS = 5 /* Nothing deeper is read. */
};

struct parser {
    struct trace_header *header;
    bool (*take)(void *context, struct trace_event *event);
    void *context;
    uint64_t events_ended;
    size_t depth;
    enum trace_field field;  /* Of the next value. */
    enum trace_field inside; /* Of the object or array around it. */
    bool may_be_counter;     /* The next value is in the `args` of what may be one. */
    struct level {
        enum trace_field own, item; /* An object has no `item`. */
    } levels[KNOWN_LEVELS];
    char key[TRACE_WORD_BYTES];
    struct trace_event event;
};

static int on_key(void *context, const unsigned char *key, size_t length)
{
    struct parser *parser = context;
    parser->field = field_of_key(parser->inside, (const char *)key, length);
    parser->may_be_counter =
        parser->inside == FIELD_ARGUMENTS && (parser->event.phase == 'C' || !parser->event.phase);
    if (parser->may_be_counter)
        field_copy_text(parser->key, sizeof parser->key, (const char *)key, length);
    return true;
}

static bool take_stray_item(struct parser *parser)
{
    trace_event_clear(&parser->event);
    return parser->take(parser->context, &parser->event);
}

static int on_text(void *context, const char *text, size_t length)
{
    struct parser *parser = context;
    if (parser->may_be_counter)
        field_store_value(&parser->event, parser->key, text, length);
    if (parser->field == FIELD_EVENT)
        return take_stray_item(parser);
    if (parser->field != FIELD_OTHER)
        field_store(&parser->event, parser->header, parser->field, text, length);
    return true;
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return on_text(context, (const char *)text, length);
}

static int on_boolean(void *context, int value)
{
    struct parser *parser = context;
    parser->event.is_unended |= parser->field == FIELD_UNENDED && value;
    return parser->field != FIELD_EVENT || take_stray_item(parser);
}

static int on_null(void *context)
{
    return on_boolean(context, false);
}

static void stand_in_level(struct parser *parser)
{
    static const struct level unknown = {FIELD_OTHER, FIELD_OTHER};
    bool is_known = parser->depth && parser->depth <= KNOWN_LEVELS;
    const struct level *level = is_known ? &parser->levels[parser->depth - 1] : &unknown;
    parser->inside = level->own;
    parser->field = level->item;
    parser->may_be_counter = false;
}

static int enter(struct parser *parser, struct level level)
{
    if (parser->depth < KNOWN_LEVELS)
        parser->levels[parser->depth] = level;
    parser->depth++;
    stand_in_level(parser);
    return true;
}

static int on_object(void *context)
{
    struct parser *parser = context;
    struct trace_header *header = parser->header;
    if (parser->field == FIELD_EVENT)
        trace_event_clear(&parser->event);
    else if (parser->field == FIELD_SAMPLE)
        header->stack_samples++;
    else if (parser->field == FIELD_DEVICE)
        MEMORY_PUSH(header->devices, header->device_count)->id = TRACE_ABSENT;
    return enter(parser, (struct level){parser->field, FIELD_OTHER});
}

static int on_array(void *context)
{
    struct parser *parser = context;
    enum trace_field field = parser->field == FIELD_TRACE ? FIELD_EVENTS : parser->field;
    parser->header->has_events |= field == FIELD_EVENTS;
    if (field == FIELD_EVENT && !take_stray_item(parser))
        return false;
    return enter(parser, (struct level){FIELD_OTHER, field_of_item(field)});
}

static int on_end(void *context)
{
    struct parser *parser = context;
    bool ends_event = parser->inside == FIELD_EVENT;
    parser->events_ended += ends_event;
    parser->depth--;
    stand_in_level(parser);
    return !ends_event || parser->take(parser->context, &parser->event);
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_text,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_end,
    .yajl_start_array = on_array,
    .yajl_end_array = on_end,
};

/* An item with no phase is left to the stream's own parser. */
static bool pack(void *packed, struct trace_event *event)
{
    return event->phase && packed_events_add(packed, event);
}

/* Just after the first brace that a comma and another object follow, or `size`. */
static size_t guess_event_end(const char *text, size_t size)
{
    size_t at = 0;
    for (const char *brace; (brace = memchr(text + at, '}', size - at));) {
        at = (size_t)(brace + 1 - text);
        size_t comma = json_skip_space(text, size, at);
        size_t next =
            comma < size && text[comma] == ',' ? json_skip_space(text, size, comma + 1) : size;
        if (next < size && text[next] == '{')
            return at;
    }
    return size;
}

static struct json_stretch skim_block(const char *text, size_t size, void *findings)
{
    struct packed_events *packed = findings;
    packed->size = 0;
    struct trace_header header = {0};
    struct parser parser = {
        .header = &header, .take = pack, .context = packed, .field = FIELD_TRACE};
    on_array(&parser);
    size_t from = guess_event_end(text, size);
    return (struct json_stretch){
        from, from + json_parse_objects(text + from, size - from, &callbacks, &parser)};
}

static uint64_t count_events(const void *context)
{
    return ((const struct parser *)context)->events_ended;
}

static bool take_skimmed(void *context, const void *findings)
{
    struct parser *parser = context;
    const struct packed_events *packed = findings;
    for (size_t at = 0; at < packed->size;) {
        at = packed_events_read(packed, at, &parser->event);
        if (!parser->take(parser->context, &parser->event))
            return false;
    }
    return true;
}

static const char *reopen_events(const void *context)
{
    const struct parser *parser = context;
    return parser->field != FIELD_EVENT ? NULL : parser->depth == 1 ? "[" : "{\"\":[";
}

enum json_end trace_parse(struct json_stream *stream, struct trace_header *header,
                          bool (*take)(void *context, struct trace_event *event), void *context)
{
    static const struct json_skimmer skimmer = {sizeof(struct packed_events), skim_block,
                                                count_events, take_skimmed};
    *header =
        (struct trace_header){.base_ns = TRACE_ABSENT, .rank = TRACE_ABSENT, .ranks = TRACE_ABSENT};
    struct parser *parser = memory_need(calloc(1, sizeof *parser));
    parser->header = header;
    parser->take = take;
    parser->context = context;
    parser->field = FIELD_TRACE;
    json_stream_skim(stream, &skimmer);
    json_stream_allow_last_comma(stream, reopen_events);
    enum json_end end = json_stream_parse(stream, &callbacks, parser);
    bool is_in_bare_list = parser->field == FIELD_EVENT && parser->depth == 1;
    free(parser);
    return end == JSON_CUT && is_in_bare_list && !json_stream_lacks_bytes(stream) ? JSON_WHOLE
                                                                                  : end;
}
