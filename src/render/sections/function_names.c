#include "render/sections/function_names.h"

#include "render/document/display.h"

#include "base/prefix.h"

#include <string.h>

#define ELLIPSIS "…"

/* The signs of "operator<<" and "->" are not brackets. */
static const char *after_token(const char *at)
{
    if (lw_starts_with(at, "operator"))
        return at + strlen("operator") + strspn(at + strlen("operator"), "<=>-");
    return at + (lw_starts_with(at, "->") ? 2 : 1);
}

/* What follows the token at `at`, or the pair of angle brackets that it opens. */
static const char *after_part(const char *at)
{
    size_t depth = 0;
    for (const char *next = at; *next; next = after_token(next)) {
        depth += *next == '<';
        depth -= *next == '>' && depth > 0;
        if (depth == 0)
            return after_token(next);
    }
    return at + 1;
}

/* The copy is never longer. Rust's "<Type as Trait>::method" becomes "Type::method". */
static void copy_without_arguments(char *to, const char *name)
{
    static const char dots[] = "<" ELLIPSIS ">";
    const char *method = after_part(name);
    bool has_type = *name == '<' && method > name + 1;
    for (const char *at = name + has_type, *next; *at; at = next) {
        if (has_type && at < method && (at + 1 == method || lw_starts_with(at, " as "))) {
            next = method;
            continue;
        }
        next = after_part(at);
        size_t size = (size_t)(next - at);
        bool is_dropped = *at == '<' && size >= strlen(dots);
        size = is_dropped ? strlen(dots) : size;
        memcpy(to, is_dropped ? dots : at, size);
        to += size;
    }
    *to = '\0';
}

/* The "::" after the first qualifier, or null. */
static const char *next_separator(const char *at)
{
    while (*at && !lw_starts_with(at, "::"))
        at = after_part(at);
    return *at ? at : NULL;
}

/* A lambda, an operator or a list of arguments says nothing without what it belongs to. */
static bool is_telling(const char *rest)
{
    return *rest != '{' && *rest != '<' && !lw_starts_with(rest, "operator");
}

const char *lw_brief_function_name(struct lw_function_name *brief, const char *name, int width)
{
    size_t mark = strlen(ELLIPSIS);
    if (lw_display_width(name) <= width || strlen(name) + mark >= sizeof brief->text ||
        !strstr(name, "::"))
        return name;
    *brief = (struct lw_function_name){ELLIPSIS};
    char *text = brief->text + mark;
    copy_without_arguments(text, name);
    const char *kept = text;
    for (const char *at = next_separator(text);
         at && lw_display_width(kept) + (kept > text) > width; at = next_separator(at + 2))
        kept = is_telling(at + 2) ? at : kept;
    if (kept == text)
        return text;
    memmove(text, kept, strlen(kept) + 1);
    return brief->text;
}
