/* A Chrome trace, through `lapwing report`. What the writer makes of it must read as undamaged. */
#include "harness.h"
#include "json_changes.h"

#include "base/hash.h"
#include "cli/import/import.h"
#include "cli/json/layouts.h"
#include "cli/writer/temporary_files.h"
#include "profile/load.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void import_and_read(void)
{
    struct json_stream *stream = json_stream_open("trace");
    char *folder = stream ? import_for_now(stream) : NULL;
    json_stream_close(stream);
    REQUIRE(take_message() == !folder);
    if (!folder)
        return;
    struct lapwing_profile *profile;
    struct lw_load_error error;
    REQUIRE(lw_profile_load(folder, &profile, &error) == 0);
    REQUIRE(!lw_profile_is_damaged(profile));
    for (size_t i = 0; i < profile->device_count; i++) {
        const struct lw_device *device = &profile->devices[i];
        REQUIRE(device->hidden_ns <= device->communication_ns);
        REQUIRE(device->compute_ns <= device->busy_ns && device->busy_ns <= device->window_ns);
    }
    lw_profile_free(profile);
    free(folder);
}

/* The calls for the objects of a list, up to anything else. */
struct calls {
    yajl_handle yajl; /* Null unless it makes them itself. */
    uint64_t hash;
    size_t depth, end;
};

static int note(struct calls *calls, char kind, const void *text, size_t length)
{
    if (!calls->depth && kind != '{')
        return false;
    calls->hash = lw_hash_bytes(text, length, calls->hash + (uint64_t)kind);
    calls->depth += kind == '{';
    calls->depth -= kind == '}';
    if (!calls->depth && calls->yajl)
        calls->end = yajl_get_bytes_consumed(calls->yajl);
    return true;
}

#define NOTE_MARK(name, kind)            \
    static int name(void *calls)         \
    {                                    \
        return note(calls, kind, "", 0); \
    }
#define NOTE_TEXT(name, kind, byte)                               \
    static int name(void *calls, const byte *text, size_t length) \
    {                                                             \
        return note(calls, kind, text, length);                   \
    }
NOTE_MARK(on_null, 'n')
NOTE_MARK(on_object, '{')
NOTE_MARK(on_object_end, '}')
NOTE_MARK(on_array, '[')
NOTE_MARK(on_array_end, ']')
NOTE_TEXT(on_number, '0', char)
NOTE_TEXT(on_string, '"', unsigned char)
NOTE_TEXT(on_key, ':', unsigned char)

static int on_boolean(void *calls, int value)
{
    return note(calls, value ? 't' : 'f', "", 0);
}

/* The import uses layouts only in files far longer than these. */
static void compare_layouts_with_yajl(const char *text, size_t size)
{
    static const yajl_callbacks noting = {on_null,       on_boolean, NULL,        NULL,
                                          on_number,     on_string,  on_object,   on_key,
                                          on_object_end, on_array,   on_array_end};
    struct calls ours = {0}, theirs = {0};
    ours.end = json_parse_objects(text, size, &noting, &ours);
    yajl_callbacks callbacks = {0};
    theirs.yajl = yajl_alloc(&callbacks, NULL, &theirs);
    yajl_config(theirs.yajl, yajl_dont_validate_strings, 1);
    yajl_parse(theirs.yajl, (const unsigned char *)"[{}", 3);
    callbacks = noting;
    yajl_parse(theirs.yajl, (const unsigned char *)text, size);
    yajl_free(theirs.yajl);
    REQUIRE(ours.end == theirs.end && ours.hash == theirs.hash);
}

static void compare_after_first_braces(const char *text, size_t size)
{
    const char *at = text, *end = text + size;
    for (int i = 0; i < 4 && (at = memchr(at, '}', (size_t)(end - at))); i++) {
        at++;
        compare_layouts_with_yajl(at, (size_t)(end - at));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const formats[] = {"text", "json", "html", "chrome", "csv", "markdown"};
    char line[64];
    setenv("TMPDIR", ".", 1);
    write_file("trace", data, size);
    import_and_read();
    compare_after_first_braces((const char *)data, size);
    snprintf(line, sizeof line, "report trace --format %s", formats[size % LENGTH(formats)]);
    run_command(&cli_report, line);
    temporary_files_remove();
    return 0;
}

/* Changed bytes seldom get past the parser, so most changes are to values. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    seed_choices(seed);
    size_t written = choose_below(4) ? change_values(data, size, data, max_size) : 0;
    return written ? written : LLVMFuzzerMutate(data, size, max_size);
}
