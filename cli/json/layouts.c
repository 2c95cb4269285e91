#include "cli/json/layouts.h"

#include "text/ascii.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_STEPS = 2048,
    MOST_TOKENS = 4096,
    MOST_BRANCHES = 16, /* They are tried in turn. */
    MOST_ITEM_STEPS = 256
};

enum token_kind {
    TOKEN_KEY,
    TOKEN_STRING,
    TOKEN_NUMBER,
    TOKEN_NULL,
    TOKEN_FALSE,
    TOKEN_TRUE,
    TOKEN_OBJECT,
    TOKEN_OBJECT_END,
    TOKEN_ARRAY,
    TOKEN_ARRAY_END
};

struct token {
    enum token_kind kind;
    const char *text;
    size_t length;
};

/* Fixed text and its tokens, and then a value or the item's end. Layouts that begin alike share
 * their first steps. */
struct step {
    const char *text;
    size_t length;
    const struct token *tokens, *tokens_end;
    enum token_kind last; /* A string, a number or an object's end. */
    struct step *next, *other;
};

struct layouts {
    const yajl_callbacks *callbacks;
    void *context;
    const char *end; /* Of the text. */
    struct step *first;
    size_t step_count, token_count;
    struct step steps[MOST_STEPS];
    struct token tokens[MOST_TOKENS];
};

static inline bool call(const struct layouts *layouts, const struct token *token)
{
    const yajl_callbacks *callbacks = layouts->callbacks;
    void *context = layouts->context;
    const unsigned char *bytes = (const unsigned char *)token->text;
    enum token_kind kind = token->kind;
    return kind == TOKEN_KEY          ? callbacks->yajl_map_key(context, bytes, token->length)
           : kind == TOKEN_NUMBER     ? callbacks->yajl_number(context, token->text, token->length)
           : kind == TOKEN_STRING     ? callbacks->yajl_string(context, bytes, token->length)
           : kind == TOKEN_OBJECT     ? callbacks->yajl_start_map(context)
           : kind == TOKEN_OBJECT_END ? callbacks->yajl_end_map(context)
           : kind == TOKEN_ARRAY      ? callbacks->yajl_start_array(context)
           : kind == TOKEN_ARRAY_END  ? callbacks->yajl_end_array(context)
           : kind == TOKEN_NULL       ? callbacks->yajl_null(context)
                                      : callbacks->yajl_boolean(context, kind == TOKEN_TRUE);
}

/* Up to a quote, an escape or a control character. */
static const char *skip_plain_text(const char *at, const char *end)
{
    const uint64_t each = UINT64_MAX / UINT8_MAX;
    for (uint64_t word; end - at >= (ptrdiff_t)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        /* A byte that is under the one taken from it sets its top bit. */
        uint64_t borrows =
            (word - each * ' ') | ((word ^ each * '"') - each) | ((word ^ each * '\\') - each);
        if (borrows & ~word & each << 7)
            break;
    }
    while (at < end && (unsigned char)*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    return at;
}

/* These two give null if there is none. */
static const char *skip_digits(const char *at, const char *end)
{
    const char *first = at;
    while (at < end && lw_is_digit(*at))
        at++;
    return at > first ? at : NULL;
}

static const char *skip_plain_number(const char *at, const char *end)
{
    at += at < end && *at == '-';
    at = at < end && *at == '0' ? at + 1 : skip_digits(at, end);
    return at && at < end && *at == '.' ? skip_digits(at + 1, end) : at;
}

/* Where the step ends, or null. The next step's text shows whether the value was whole. */
static const char *match_step(const struct step *step, const char *at, const char *end)
{
    if ((size_t)(end - at) < step->length || memcmp(at, step->text, step->length) != 0)
        return NULL;
    at += step->length;
    return step->last == TOKEN_STRING   ? skip_plain_text(at, end)
           : step->last == TOKEN_NUMBER ? skip_plain_number(at, end)
                                        : at;
}

struct match {
    const struct step *step;
    const char *end;
};

/* Returns the count of steps, or 0 if no layout fits. */
static size_t match_item(const struct layouts *layouts, const char *at, struct match *matches)
{
    size_t count = 0;
    for (const struct step *step = layouts->first; step && count < MOST_ITEM_STEPS;) {
        const char *end = match_step(step, at, layouts->end);
        if (!end) {
            step = step->other;
            continue;
        }
        matches[count++] = (struct match){step, at = end};
        if (step->last == TOKEN_OBJECT_END)
            return count;
        step = step->next;
    }
    return 0;
}

/* This and parse_item return the item's end, or null. */
static const char *replay_item(const struct layouts *layouts, const char *at,
                               const struct match *matches, size_t count)
{
    for (const struct match *match = matches; match < matches + count; at = match++->end) {
        const struct step *step = match->step;
        for (const struct token *token = step->tokens; token < step->tokens_end; token++)
            if (!call(layouts, token))
                return NULL;
        at += step->length;
        if (!call(layouts, &(struct token){step->last, at, (size_t)(match->end - at)}))
            return NULL;
    }
    return at;
}

/* One item that yajl parses, whose layout is learned meanwhile. */
struct lesson {
    struct layouts *layouts;
    yajl_handle yajl;
    const char *start, *end; /* `end` is null until the item is whole. */
    size_t depth;
    struct step **branches; /* Where the next step belongs, or null once it cannot be learned. */
    const char *fixed;      /* The next step's text, */
    size_t token_count;     /* and its tokens, which follow the layouts' own. */
};

static void learn_step(struct lesson *lesson, const struct token *last)
{
    struct layouts *layouts = lesson->layouts;
    size_t length = (size_t)(last->text - lesson->fixed), tried = 0;
    struct step **link = lesson->branches;
    for (; *link; link = &(*link)->other, tried++)
        if ((*link)->last == last->kind && (*link)->length == length &&
            memcmp((*link)->text, lesson->fixed, length) == 0)
            break;
    if (!*link && tried < MOST_BRANCHES && layouts->step_count < MOST_STEPS) {
        const struct token *tokens = &layouts->tokens[layouts->token_count];
        layouts->token_count += lesson->token_count;
        *link = &layouts->steps[layouts->step_count++];
        **link = (struct step){lesson->fixed, length, tokens, tokens + lesson->token_count,
                               .last = last->kind};
    }
    lesson->branches = *link ? &(*link)->next : NULL;
    lesson->fixed = last->text + last->length;
    lesson->token_count = 0;
}

static void learn_token(struct lesson *lesson, const struct token *token)
{
    struct layouts *layouts = lesson->layouts;
    /* yajl decodes a string that has an escape into memory of its own. */
    bool is_elsewhere = token->text && (uintptr_t)token->text - (uintptr_t)lesson->start >
                                           (uintptr_t)(layouts->end - lesson->start);
    if (is_elsewhere || layouts->token_count + lesson->token_count == MOST_TOKENS)
        lesson->branches = NULL;
    else if (token->kind == TOKEN_STRING || token->kind == TOKEN_NUMBER || lesson->end)
        learn_step(lesson, token);
    else
        layouts->tokens[layouts->token_count + lesson->token_count++] = *token;
}

/* Returns 0 at the item's end too, to stop yajl there. */
static int on_token(struct lesson *lesson, enum token_kind kind, const void *text, size_t length)
{
    struct token token = {kind, text, length};
    if ((!lesson->depth && kind != TOKEN_OBJECT) || !call(lesson->layouts, &token))
        return false;
    lesson->depth += kind == TOKEN_OBJECT;
    lesson->depth -= kind == TOKEN_OBJECT_END;
    if (!lesson->depth)
        token.text = lesson->end = lesson->start + yajl_get_bytes_consumed(lesson->yajl);
    if (lesson->branches)
        learn_token(lesson, &token);
    return lesson->depth > 0;
}

static int on_key(void *lesson, const unsigned char *text, size_t length)
{
    return on_token(lesson, TOKEN_KEY, text, length);
}

static int on_string(void *lesson, const unsigned char *text, size_t length)
{
    return on_token(lesson, TOKEN_STRING, text, length);
}

static int on_number(void *lesson, const char *text, size_t length)
{
    return on_token(lesson, TOKEN_NUMBER, text, length);
}

static int on_null(void *lesson)
{
    return on_token(lesson, TOKEN_NULL, NULL, 0);
}

static int on_boolean(void *lesson, int value)
{
    return on_token(lesson, value ? TOKEN_TRUE : TOKEN_FALSE, NULL, 0);
}

static int on_object(void *lesson)
{
    return on_token(lesson, TOKEN_OBJECT, NULL, 0);
}

static int on_object_end(void *lesson)
{
    return on_token(lesson, TOKEN_OBJECT_END, NULL, 0);
}

static int on_array(void *lesson)
{
    return on_token(lesson, TOKEN_ARRAY, NULL, 0);
}

static int on_array_end(void *lesson)
{
    return on_token(lesson, TOKEN_ARRAY_END, NULL, 0);
}

static const char *parse_item(struct layouts *layouts, const char *at)
{
    static const unsigned char opening[] = "[{}"; /* What the item's comma follows. */
    struct lesson lesson = {layouts, .start = at, .branches = &layouts->first, .fixed = at};
    yajl_callbacks callbacks = {0};
    lesson.yajl = yajl_alloc(&callbacks, NULL, &lesson);
    if (!lesson.yajl)
        return NULL;
    yajl_config(lesson.yajl, yajl_dont_validate_strings, 1);
    yajl_parse(lesson.yajl, opening, sizeof opening - 1);
    callbacks = (yajl_callbacks){.yajl_null = on_null,
                                 .yajl_boolean = on_boolean,
                                 .yajl_number = on_number,
                                 .yajl_string = on_string,
                                 .yajl_start_map = on_object,
                                 .yajl_map_key = on_key,
                                 .yajl_end_map = on_object_end,
                                 .yajl_start_array = on_array,
                                 .yajl_end_array = on_array_end};
    yajl_parse(lesson.yajl, (const unsigned char *)at, (size_t)(layouts->end - at));
    yajl_free(lesson.yajl);
    return lesson.end;
}

size_t json_parse_objects(const char *text, size_t size, const yajl_callbacks *callbacks,
                          void *context)
{
    struct layouts *layouts = malloc(sizeof *layouts);
    if (!layouts)
        return 0;
    memset(layouts, 0, offsetof(struct layouts, steps));
    layouts->callbacks = callbacks;
    layouts->context = context;
    layouts->end = text + size;
    const char *at = text;
    for (const char *end = text; end;) {
        at = end;
        struct match matches[MOST_ITEM_STEPS];
        size_t count = match_item(layouts, at, matches);
        end = count ? replay_item(layouts, at, matches, count) : parse_item(layouts, at);
    }
    free(layouts);
    return (size_t)(at - text);
}
