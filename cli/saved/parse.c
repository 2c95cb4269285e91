/* Walks the report's outer object, and has jansson parse each value. Its tree takes ten times the
 * memory of the text, so the lists that grow with the paths are parsed a row at a time. */
#include "cli/cli.h"
#include "cli/saved/reader.h"

#include <inttypes.h>
#include <string.h>

enum {
    LONGEST_CHARACTER = 4,
    LONGEST_TOKEN = 32, /* That a cut can make invalid, such as an escaped pair or an exponent. */
    MOST_PARSED_MIB = 128,
    MOST_PARSED = MOST_PARSED_MIB << 20
};

struct parser {
    struct saved_source *source;
    struct saved_reader *reader;
    size_t kept_bytes; /* Of the text whose tree is in the reader's `report`. */
};

/* Each of these prints the cause, and returns false. */

static bool refuse_cut(const struct saved_source *source, uint64_t line)
{
    if (saved_source_check(source) == CLI_OK)
        cli_fail("%s is cut short, at line %" PRIu64 ": save the report again", source->path, line);
    return false;
}

static bool refuse_syntax(const struct saved_source *source, uint64_t line, uint64_t column,
                          const char *fault)
{
    cli_fail("%s is not valid JSON: line %" PRIu64 ", column %" PRIu64 ": %s", source->path, line,
             column, fault);
    return false;
}

static bool refuse_next(struct saved_source *source, const char *fault)
{
    return saved_source_peek(source) == EOF
               ? refuse_cut(source, source->line)
               : refuse_syntax(source, source->line, source->column + 1, fault);
}

static bool refuse_value(const struct saved_source *source, const json_error_t *error)
{
    if (json_error_code(error) == json_error_out_of_memory) {
        cli_fail("%s is too large for the memory", source->path);
        return false;
    }
    uint64_t line = source->line + (uint64_t)error->line - 1;
    /* A cut inside a word or a character shows as a fault in it. */
    size_t read = source->start + (size_t)(error->position > 0 ? error->position - 1 : 0);
    size_t left = source->end - read;
    if (json_error_code(error) == json_error_premature_end_of_input ||
        (left <= LONGEST_CHARACTER && !memchr(source->bytes + read, '}', left)))
        return refuse_cut(source, line);
    return refuse_syntax(source, line,
                         (uint64_t)error->column + (error->line == 1 ? source->column : 0),
                         error->text);
}

/* Integers stay exact, unless one is too large for that. */
static json_t *parse_waiting(const struct saved_source *source, json_error_t *error)
{
    size_t flags = JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES;
    const char *text = source->bytes + source->start;
    size_t size = source->end - source->start;
    json_t *value = json_loadb(text, size, flags, error);
    if (!value && json_error_code(error) == json_error_numeric_overflow)
        value = json_loadb(text, size, flags | JSON_DECODE_INT_AS_REAL, error);
    return value;
}

/* Null once the cause is printed. */
static json_t *parse_value(struct parser *parser, bool is_kept)
{
    struct saved_source *source = parser->source;
    for (;; saved_source_extend(source)) {
        json_error_t error;
        json_t *value = parse_waiting(source, &error);
        size_t size = (size_t)error.position;
        if (parser->kept_bytes + size > MOST_PARSED) {
            json_decref(value);
            cli_fail("%s is too large: the limit is %d MiB of JSON besides the scopes and stats. "
                     "Give the recording instead",
                     source->path, MOST_PARSED_MIB);
            return NULL;
        }
        if (!source->has_ended && size + LONGEST_TOKEN >= source->end - source->start) {
            json_decref(value);
            continue;
        }
        if (!value)
            refuse_value(source, &error);
        parser->kept_bytes += is_kept ? size : 0;
        saved_source_pass(source, value ? size : 0);
        return value;
    }
}

static bool take(struct saved_source *source, char wanted)
{
    bool is_next = saved_source_peek(source) == wanted;
    saved_source_pass(source, is_next);
    return is_next;
}

static bool parse_rows(struct parser *parser, const struct saved_list *list)
{
    struct saved_source *source = parser->source;
    if (take(source, ']'))
        return true;
    do {
        json_t *row = parse_value(parser, false);
        if (!row)
            return false;
        saved_read_row(parser->reader, list, row);
        json_decref(row);
    } while (take(source, ','));
    return take(source, ']') || refuse_next(source, "',' or ']' expected");
}

static bool parse_member_value(struct parser *parser, const char *key)
{
    struct saved_source *source = parser->source;
    json_t *report = parser->reader->report;
    if (json_object_get(report, key))
        return refuse_syntax(source, source->line, source->column, "duplicate object key");
    if (!take(source, ':'))
        return refuse_next(source, "':' expected");
    if (strcmp(key, "traceEvents") == 0) {
        cli_fail("%s is a Chrome trace, not a report: " SAVED_WHAT_FITS, source->path);
        return false;
    }
    const struct saved_list *list = saved_long_list(key);
    bool is_by_rows = list && take(source, '[');
    json_t *value = is_by_rows ? json_array() : parse_value(parser, true);
    if (!is_by_rows && !value)
        return false;
    parser->reader->builder.out_of_memory |= json_object_set_new(report, key, value) != 0;
    return !is_by_rows || parse_rows(parser, list);
}

static bool parse_member(struct parser *parser)
{
    if (saved_source_peek(parser->source) != '"')
        return refuse_next(parser->source, "string expected");
    json_t *key = parse_value(parser, true);
    bool is_sound = key && parse_member_value(parser, json_string_value(key));
    json_decref(key);
    return is_sound;
}

bool saved_parse(struct saved_source *source, struct saved_reader *reader)
{
    struct parser parser = {source, reader, 0};
    take(source, '{');
    if (saved_source_peek(source) != '}')
        do {
            if (!parse_member(&parser))
                return false;
        } while (take(source, ','));
    if (!take(source, '}'))
        return refuse_next(source, "',' or '}' expected");
    return saved_source_peek(source) == EOF ? saved_source_check(source) == CLI_OK
                                            : refuse_next(source, "end of file expected");
}
