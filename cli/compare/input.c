/* Turns a recording or a saved report into one JSON value, so that both read alike. */
#include "cli.h"
#include "compare/making.h"

#include "format/layout.h"
#include "render/render.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    SCHEMA_VERSION = 1,
    LONGEST_CHARACTER = 4,
    MOST_MIB = 128,
    MOST_BYTES = MOST_MIB << 20
};

#define WHAT_FITS "give a recording, or the output of lapwing report --format json"

struct text {
    char *bytes;
    size_t size, capacity;
    bool is_too_large;
};

/* Gives `count`, or 0 at the limit. */
static ssize_t append(void *cookie, const char *bytes, size_t count)
{
    struct text *text = cookie;
    text->is_too_large |= count > MOST_BYTES - text->size;
    if (text->is_too_large || count == 0)
        return 0;
    if (count > text->capacity - text->size) {
        text->capacity =
            2 * (text->size + count) < MOST_BYTES ? 2 * (text->size + count) : MOST_BYTES;
        char *larger = realloc(text->bytes, text->capacity);
        cli_require_memory(larger != NULL);
        text->bytes = larger;
    }
    memcpy(text->bytes + text->size, bytes, count);
    text->size += count;
    return (ssize_t)count;
}

static bool starts_with(struct text text, const char *prefix)
{
    return text.size >= strlen(prefix) && memcmp(text.bytes, prefix, strlen(prefix)) == 0;
}

static int refuse_size(const char *path)
{
    return cli_fail("%s is too large to compare: the limit is %d MiB of JSON", path, MOST_MIB);
}

static int render_recording(const char *path, struct text *text)
{
    struct lapwing_profile *profile;
    struct lw_load_error error;
    if (lw_profile_load_chosen(path, (struct lw_load_choice){.without_scope_stats = true}, &profile,
                               &error) != 0)
        return cli_fail("%s", error.message);
    text->size = 0;
    FILE *stream = fopencookie(text, "w", (cookie_io_functions_t){.write = append});
    cli_require_memory(stream != NULL);
    /* Parsing the other keys of a large tree would take most of the time and memory. */
    const struct lw_render_options options = {.asked.format = LAPWING_FORMAT_JSON,
                                              .self_times_only = true};
    int status = lw_render_json(profile, &options, stream);
    fclose(stream);
    lw_profile_free(profile);
    cli_require_memory(status != LAPWING_ERROR_MEMORY);
    return text->is_too_large ? refuse_size(path) : CLI_OK;
}

/* It may be a pipe, as in <(git show main:report.json). */
static int read_path(const char *path, struct text *text)
{
    struct stat facts;
    if (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode))
        return render_recording(path, text);
    FILE *file = fopen(path, "rb");
    if (!file)
        return cli_fail("%s cannot be read (%s)", path, strerror(errno));
    char piece[BUFSIZ];
    append(text, piece, fread(piece, 1, strlen(LW_MAGIC), file));
    bool is_recording = starts_with(*text, LW_MAGIC);
    text->is_too_large =
        !is_recording && fstat(fileno(file), &facts) == 0 && facts.st_size > MOST_BYTES;
    while (!is_recording && !text->is_too_large && !feof(file) && !ferror(file))
        append(text, piece, fread(piece, 1, sizeof piece, file));
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        return cli_fail("%s cannot be read (%s)", path, strerror(error));
    if (is_recording)
        return render_recording(path, text);
    return text->is_too_large ? refuse_size(path) : CLI_OK;
}

/* Windows PowerShell's > saves UTF-16. What does not convert is lost, and reads as a cut file. */
static void convert_utf16(struct text *text)
{
    size_t capacity = text->size * 2, room = capacity;
    char *in = text->bytes, *converted = malloc(capacity), *out = converted;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    cli_require_memory(converted != NULL);
    if ((intptr_t)converter != -1) {
        iconv(converter, &in, &text->size, &out, &room);
        iconv_close(converter);
    }
    free(text->bytes);
    *text = (struct text){.bytes = converted, .size = capacity - room, .capacity = capacity};
}

static json_t *parse(const char *path, struct text text)
{
    size_t mark = starts_with(text, "\xef\xbb\xbf") ? 3 : 0, first = mark;
    while (first < text.size && text.bytes[first] && strchr(" \t\r\n", text.bytes[first]))
        first++;
    if (first == text.size || text.bytes[first] != '{') {
        cli_fail("%s is %s: " WHAT_FITS, path,
                 first == text.size ? "empty" : "neither a recording nor a JSON report");
        return NULL;
    }
    json_error_t error;
    json_t *report = json_loadb(text.bytes + mark, text.size - mark,
                                JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &error);
    if (report)
        return report;
    cli_require_memory(json_error_code(&error) != json_error_out_of_memory);
    /* A cut inside a word or a character shows as a fault in it. */
    size_t read = mark + (size_t)(error.position > 0 ? error.position - 1 : 0);
    if (json_error_code(&error) == json_error_premature_end_of_input ||
        (text.size - read <= LONGEST_CHARACTER &&
         !memchr(text.bytes + read, '}', text.size - read)))
        cli_fail("%s is cut short, at line %d: save the report again", path, error.line);
    else
        cli_fail("%s is not valid JSON: line %d, column %d: %s", path, error.line, error.column,
                 error.text);
    return NULL;
}

/* Figures from part of a recording would pass for an improvement. */
static int refuse_damage(const char *path, const json_t *report)
{
    const json_t *warnings = json_object_get(report, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *code, *message;
        if (json_unpack(json_array_get(warnings, i), "{ssss}", "code", &code, "message",
                        &message) == 0 &&
            lw_warning_is_of_damage(code))
            return cli_fail("%s is not whole, so it cannot be compared: %s", path, message);
    }
    return CLI_OK;
}

static int check_report(const char *path, const json_t *report)
{
    const json_t *schema = json_object_get(report, "schema");
    if (json_number_value(schema) > SCHEMA_VERSION)
        return cli_fail("%s has schema %g, and this lapwing reads schema %d: use a newer lapwing",
                        path, json_number_value(schema), SCHEMA_VERSION);
    static const char *const keys[] = {"schema", "usage", "phases", "scopes"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (!json_object_get(report, keys[i]))
            return cli_fail("%s is not a Lapwing report, as it has no \"%s\": " WHAT_FITS, path,
                            keys[i]);
    if (json_number_value(schema) != SCHEMA_VERSION)
        return cli_fail("%s is not a Lapwing report, as its \"schema\" is not the number %d", path,
                        SCHEMA_VERSION);
    return refuse_damage(path, report);
}

json_t *cli_report_load(const char *path)
{
    struct text text = {0};
    json_t *report = NULL;
    if (read_path(path, &text) == CLI_OK) {
        if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))
            convert_utf16(&text);
        report = parse(path, text);
    }
    free(text.bytes);
    if (report && check_report(path, report) != CLI_OK) {
        json_decref(report);
        return NULL;
    }
    if (report)
        cli_report_hide_secrets(report);
    return report;
}
