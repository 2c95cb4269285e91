#include "worker/given/typed_values.h"

#include "base/array.h"
#include "text/typed.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NOT_A_VALUE "a value is a number, true, false or a string in quotes"
#define UNEVEN "its lists differ in length or depth"
#define UNMATCHED "its brackets do not match"

enum {
    MAX_DEPTH = WORKER_MAX_RANK,
    UNKNOWN = -1
};

struct parser {
    const char *at;
    const char *problem;
    struct tensor *tensor;
    int64_t
        sizes[MAX_DEPTH + 1]; /* Of the lists at each depth. At 0 is the one without brackets. */
    int value_depth, deepest;
};

static bool fail(struct parser *parser, const char *problem)
{
    parser->problem = problem;
    return false;
}

/* Passes over the mark and the blanks after it. */
static bool take(struct parser *parser, const char *mark)
{
    if (strncasecmp(parser->at, mark, strlen(mark)) != 0)
        return false;
    parser->at = lw_skip_blanks(parser->at + strlen(mark));
    return true;
}

/* A call such as array(...) or np.float32(...) stands for its first argument. */
static bool take_call(struct parser *parser)
{
    const char *end = parser->at;
    while (isalpha((unsigned char)*parser->at) &&
           (isalnum((unsigned char)*end) || *end == '.' || *end == '_'))
        end++;
    if (end == parser->at || *end != '(')
        return false;
    parser->at = end;
    return take(parser, "(");
}

/* Only named arguments, such as dtype=float32, may follow the first. */
static bool end_call(struct parser *parser)
{
    if (take(parser, ",") && isalpha((unsigned char)*parser->at))
        parser->at += strcspn(parser->at, ")");
    return take(parser, ")") || fail(parser, UNMATCHED);
}

static void *add_value(struct parser *parser, const struct element *element, size_t bytes)
{
    struct tensor *tensor = parser->tensor;
    if (tensor->count && tensor->element != element) {
        fail(parser, "it mixes numbers and strings");
        return NULL;
    }
    tensor->element = element;
    void *value = lw_array_push((void *)&tensor->elements, &tensor->count, bytes);
    if (!value)
        fail(parser, "out of memory");
    return value;
}

static bool take_string(struct parser *parser)
{
    char quote[] = {*parser->at++, '\0'};
    const char *start = parser->at;
    for (; *parser->at && *parser->at != *quote; parser->at++)
        if (*parser->at == '\\' && (!*++parser->at || !strchr("\\\"'", *parser->at)))
            return fail(parser, "only a quote or a backslash may follow a backslash");
    size_t length = (size_t)(parser->at - start);
    if (!take(parser, quote))
        return fail(parser, "a string has no closing quote");
    char **string = add_value(parser, element_named("string"), sizeof *string);
    if (!string)
        return false;
    char *to = *string = calloc(length + 1, 1);
    for (size_t i = 0; to && i < length; i++) {
        i += start[i] == '\\';
        *to++ = start[i];
    }
    return to || fail(parser, "out of memory");
}

static bool take_number(struct parser *parser)
{
    bool has_typeset_minus = take(parser, "\xe2\x88\x92");
    char *end;
    errno = 0;
    long double value = strtold(parser->at, &end);
    const char *rest = end;
    if (isinf(value) && errno == ERANGE)
        return fail(parser, "a number is too large");
    if (strncasecmp(rest, "true", 4) == 0 && rest == parser->at) {
        value = 1;
        rest += 4;
    } else if (strncasecmp(rest, "false", 5) == 0 && rest == parser->at) {
        rest += 5;
    }
    if (rest == parser->at || (!strchr(",])}", *rest) && lw_skip_blanks(rest) == rest))
        return fail(parser, NOT_A_VALUE);
    parser->at = lw_skip_blanks(rest);
    long double *number = add_value(parser, &element_exact, sizeof *number);
    if (number)
        *number = has_typeset_minus ? -value : value;
    return number != NULL;
}

static bool take_list(struct parser *parser, int depth, const char *closing);

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static bool take_item(struct parser *parser, int depth)
{
    bool is_call = take_call(parser);
    const char *closing = take(parser, "[")   ? "]"
                          : take(parser, "(") ? ")"
                          : take(parser, "{") ? "}"
                                              : NULL;
    bool ok;
    if (closing) {
        ok = depth < MAX_DEPTH ? take_list(parser, depth + 1, closing)
                               : fail(parser, "its lists are nested too deeply");
    } else if (parser->value_depth != UNKNOWN && parser->value_depth != depth) {
        ok = fail(parser, UNEVEN);
    } else {
        parser->value_depth = depth;
        ok = *parser->at == '"' || *parser->at == '\'' ? take_string(parser) : take_number(parser);
    }
    return ok && (!is_call || end_call(parser));
}

/* NOLINTNEXTLINE(misc-no-recursion): as take_item. */
static bool take_list(struct parser *parser, int depth, const char *closing)
{
    int64_t size = 0;
    for (; *parser->at && !strchr("])}", *parser->at); size++) {
        if (!take_item(parser, depth))
            return false;
        take(parser, ",");
    }
    if (*closing ? !take(parser, closing) : *parser->at != '\0')
        return fail(parser, UNMATCHED);
    if (parser->sizes[depth] != UNKNOWN && parser->sizes[depth] != size)
        return fail(parser, UNEVEN);
    parser->sizes[depth] = size;
    parser->deepest = depth > parser->deepest ? depth : parser->deepest;
    return true;
}

const char *typed_values_parse(const char *text, struct tensor_list *tensors)
{
    struct parser parser = {.at = lw_skip_blanks(text), .value_depth = UNKNOWN};
    struct tensor *tensor = parser.tensor = tensor_list_add(tensors, text);
    if (!tensor)
        return "out of memory";
    tensor->element = &element_exact;
    for (int depth = 0; depth <= MAX_DEPTH; depth++)
        parser.sizes[depth] = UNKNOWN;
    if (!take_list(&parser, 0, ""))
        return parser.problem;
    if (parser.sizes[0] == 0)
        return NOT_A_VALUE;
    if (tensor->count && parser.value_depth != parser.deepest)
        return UNEVEN;
    int outermost = parser.sizes[0] == 1;
    if (parser.deepest - outermost >= WORKER_MAX_RANK)
        return "its lists are nested too deeply";
    for (int depth = outermost; depth <= parser.deepest; depth++)
        tensor->shape.sizes[tensor->shape.rank++] = parser.sizes[depth];
    return NULL;
}
