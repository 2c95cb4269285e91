#include "cli/stacks/unwinder/symbols/demangle.h"

#include "cli/memory.h"

#include "base/prefix.h"

#include <ctype.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* Or libiberty declares it again. */
#include <demangle.h>

#define DOTS "<...>"

enum {
    MOST_PARTS = 256,
    LONGEST_SYMBOL = 8192,
    LONGEST_DEMANGLED = 64 * 1024, /* Back references let a short symbol grow without limit. */
};

static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

bool symbol_is_mangled(const char *symbol)
{
    return lw_starts_with(symbol, "_Z") || lw_starts_with(symbol, "_R");
}

/* Compilers add these to a function's pieces and specialised copies. */
static void cut_suffixes(char *symbol)
{
    static const char *const words[] = {"cold",   "constprop",  "isra",     "llvm",
                                        "part",   "localalias", "lto_priv", "specialized",
                                        "__uniq", "__part"};
    for (char *dot = strchr(symbol, '.'); dot; dot = strchr(dot + 1, '.')) {
        size_t length = strcspn(dot + 1, ".");
        if (dot == symbol || dot[-1] == '.') /* Rust writes "::" as "..". */
            continue;
        for (size_t i = 0; i < sizeof words / sizeof *words; i++)
            if (strlen(words[i]) == length && lw_starts_with(dot + 1, words[i]) &&
                !lw_starts_with(dot + 1 + length, ".."))
                *dot = '\0';
    }
}

/* The length of the operator's name at `at`, or 1. Its signs are not brackets. */
static size_t token_length(const char *name, const char *at)
{
    static const char *const signs[] = {"()", "<=>", "<<=", ">>=", "->*", "<<",
                                        ">>", "<=",  ">=",  "->",  "<",   ">"};
    if (lw_starts_with(at, "->"))
        return 2;
    if (*at != 'o' || !lw_starts_with(at, "operator") || (at > name && is_word_char(at[-1])))
        return 1;
    size_t word = strlen("operator");
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (lw_starts_with(at + word, signs[i]))
            return word + strlen(signs[i]);
    return word;
}

/* What follows the bracket that closes the one at `at`, or null. */
static const char *after_brackets(const char *at, char closing)
{
    const char *opening = at;
    for (size_t depth = 0; *at; at += token_length(opening, at)) {
        depth += *at == *opening;
        if (*at == closing && --depth == 0)
            return at + 1;
    }
    return NULL;
}

/* A lambda's name holds its own parameters, and those of the function around it. A thunk's
 * holds those of its target. */
static const char *after_parameters(const char *at)
{
    static const char *const qualifiers[] = {" const", " volatile", " &&", " &"};
    if (*at != '(' || lw_starts_with(at, "(anonymous namespace)") ||
        !(at = after_brackets(at, ')')))
        return NULL;
    for (size_t i = 0; i < sizeof qualifiers / sizeof *qualifiers; i++)
        if (lw_starts_with(at, qualifiers[i]))
            at += strlen(qualifiers[i]);
    return !*at || *at == '#' || lw_starts_with(at, "::") ? at : NULL;
}

static void drop_parameters_and_tags(char *name)
{
    char *original = memory_need(strdup(name)), *to = name;
    for (const char *at = original; *at;) {
        const char *next =
            lw_starts_with(at, "[abi:") ? after_brackets(at, ']') : after_parameters(at);
        if (!next) {
            next = at + token_length(original, at);
            to = mempcpy(to, at, (size_t)(next - at));
        }
        at = next;
    }
    *to = '\0';
    free(original);
}

/* In Rust, a bracket may also hold the type that a method belongs to. */
static bool opens_arguments(const char *name, const char *at)
{
    return *at == '<' && at > name && !lw_starts_with(at, "<impl ");
}

/* The copy is never longer. */
static void copy_to_depth(char *to, const char *name, size_t most_depth)
{
    size_t depth = 0;
    for (const char *at = name, *next; *at; at = next) {
        bool opens = opens_arguments(name, at);
        next = opens && depth >= most_depth ? after_brackets(at, '>') : NULL;
        if (next && (size_t)(next - at) > strlen(DOTS)) {
            to = stpcpy(to, DOTS);
            next += lw_starts_with(next, " >");
            continue;
        }
        next = at + token_length(name, at);
        to = mempcpy(to, at, (size_t)(next - at));
        depth += opens;
        depth -= *at == '>' && depth > 0;
    }
    *to = '\0';
}

char *symbol_shorten(const char *name)
{
    /* The outermost arguments are kept longest, since they most often tell functions apart. */
    static const size_t cut_above[] = {240, 120, 120};
    char *copy = memory_need(strdup(name));
    for (size_t depth = sizeof cut_above / sizeof *cut_above; depth-- > 0;)
        if (strlen(copy) > cut_above[depth])
            copy_to_depth(copy, name, depth);
    return copy;
}

static struct {
    char text[LONGEST_DEMANGLED + 1];
    size_t length;
    jmp_buf too_long;
    void *parts;
} output;

static void append(const char *text, size_t length, void *unused)
{
    (void)unused;
    if (length > LONGEST_DEMANGLED - output.length)
        longjmp(output.too_long, 1);
    *(char *)mempcpy(output.text + output.length, text, length) = '\0';
    output.length += length;
}

/* The parts of a name, without the template arguments that libiberty may fail to print. */
static int print_outline(struct demangle_component *part, int parts_left)
{
    if (!part || parts_left == 0)
        return 0;
    int printed;
    char lambda[32];
    switch (part->type) {
    case DEMANGLE_COMPONENT_QUAL_NAME:
    case DEMANGLE_COMPONENT_LOCAL_NAME:
        printed = print_outline(part->u.s_binary.left, parts_left - 1);
        append("::", 2, NULL);
        return printed && print_outline(part->u.s_binary.right, parts_left - 1);
    case DEMANGLE_COMPONENT_TEMPLATE:
        printed = print_outline(part->u.s_binary.left, parts_left - 1);
        append(DOTS, strlen(DOTS), NULL);
        return printed;
    case DEMANGLE_COMPONENT_TYPED_NAME:
    case DEMANGLE_COMPONENT_CONST_THIS:
    case DEMANGLE_COMPONENT_VOLATILE_THIS:
    case DEMANGLE_COMPONENT_REFERENCE_THIS:
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
        return print_outline(part->u.s_binary.left, parts_left - 1);
    case DEMANGLE_COMPONENT_LAMBDA:
        printed = snprintf(lambda, sizeof lambda, "{lambda#%ld}", part->u.s_unary_num.num + 1L);
        append(lambda, (size_t)printed, NULL);
        return 1;
    default:
        return cplus_demangle_print_callback(DMGL_RET_DROP, part, append, NULL);
    }
}

static int demangle_outline(const char *symbol, int options, demangle_callbackref print,
                            void *unused)
{
    (void)print;
    (void)unused;
    return print_outline(cplus_demangle_v3_components(symbol, options, &output.parts), MOST_PARTS);
}

static bool demangles(int (*demangler)(const char *, int, demangle_callbackref, void *),
                      const char *symbol, int options)
{
    output.length = 0;
    if (setjmp(output.too_long))
        return false;
    return demangler(symbol, options, append, NULL) && output.length > 0;
}

/* libiberty refuses a symbol of over 1024 bytes, and fails on some lambdas in templates. */
static bool demangles_as_cxx(const char *symbol)
{
    bool is_done = demangles(cplus_demangle_v3_callback, symbol, DMGL_RET_DROP) ||
                   demangles(demangle_outline, symbol, DMGL_NO_OPTS);
    free(output.parts);
    output.parts = NULL;
    if (is_done)
        drop_parameters_and_tags(output.text);
    return is_done;
}

char *symbol_demangle(const char *symbol)
{
    size_t length = *symbol ? 1 + strcspn(symbol + 1, "@") : 0;
    char *bare = memory_need(strndup(symbol, length));
    cut_suffixes(bare);
    /* Rust is first, since its older symbols are valid in C++ too. */
    if (!symbol_is_mangled(bare) || length > LONGEST_SYMBOL ||
        !(demangles(rust_demangle_callback, bare, DMGL_NO_OPTS) || demangles_as_cxx(bare)))
        return bare;
    free(bare);
    return symbol_shorten(output.text);
}
