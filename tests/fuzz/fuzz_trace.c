/* A Chrome trace, through `lapwing report`. What the writer makes of it must read as undamaged. */
#include "harness.h"
#include "json_changes.h"

#include "cli/import/import.h"
#include "cli/json/indents.h"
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

/* The import does this only to files far longer than these. */
static void unindent_and_find_a_brace(const char *text, size_t size)
{
    char *copy = malloc(size + 1);
    REQUIRE(copy);
    size_t length = json_unindent(copy, text, size);
    const char *brace = memchr(copy, '}', length);
    if (brace) {
        size_t tail = (size_t)(copy + length - brace - 1);
        REQUIRE(text + json_offset_before_tail(text, size, brace + 1, tail) - 1 ==
                memchr(text, '}', size));
    }
    free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const formats[] = {"text", "json", "html", "chrome", "csv", "markdown"};
    char line[64];
    setenv("TMPDIR", ".", 1);
    write_file("trace", data, size);
    import_and_read();
    unindent_and_find_a_brace((const char *)data, size);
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
