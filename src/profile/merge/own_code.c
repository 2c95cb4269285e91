#include "profile/merge/own_code.h"

#include <stdlib.h>
#include <string.h>

#define STARTS_WITH_ANY(text, starts) \
    starts_with_any(text, starts, sizeof(starts) / sizeof *(starts))

enum owner {
    NOBODY,
    SYSTEM,
    RUNTIME, /* The language's, or ours. */
    LIBRARY,
    PROGRAM
};

struct context {
    uint8_t owner; /* Of the stack's own frame. */
    bool is_in_python;
};

static bool starts_with_any(const char *text, const char *const *starts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strncmp(text, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static enum owner owner_of_python(const char *file)
{
    if (strstr(file, "/libexec/lapwing/"))
        return RUNTIME;
    if (strstr(file, "/site-packages/") || strstr(file, "/dist-packages/"))
        return LIBRARY;
    return strstr(file, "/lib/python3") || strstr(file, "/lib64/python3") ||
                   strstr(file, "<frozen ")
               ? RUNTIME
               : PROGRAM;
}

static bool is_gil(const struct lw_function *function)
{
    return strcmp(function->name, LW_GIL_FUNCTION) == 0;
}

static enum owner owner_of(const struct lw_function *function)
{
    static const char *const system[] = {"libc.",  "libc-",  "libm.", "libm-", "libpthread",
                                         "librt.", "libdl.", "ld-",   "vdso",  "lapwing-stacks."};
    static const char *const runtimes[] = {"libstdc++", "libc++",  "libgcc_s",  "libgomp",
                                           "libomp",    "libiomp", "liblapwing"};
    static const char *const names[] = {
        "std::", "__gnu_cxx::", "core::", "alloc::", "<std::", "<core::", "<alloc::"};
    static const char *const files[] = {"/usr/include/", "/rustc/", "/rust/deps/"};
    if (function->kind == LW_FUNCTION_CUT)
        return NOBODY;
    if (function->kind == LW_FUNCTION_PYTHON)
        return owner_of_python(function->file);
    const char *slash = strrchr(function->module, '/');
    const char *module = slash ? slash + 1 : function->module;
    if (STARTS_WITH_ANY(module, system) || strcmp(function->name, "_start") == 0)
        return SYSTEM;
    if (STARTS_WITH_ANY(module, runtimes) || STARTS_WITH_ANY(function->name, names) ||
        STARTS_WITH_ANY(function->file, files) || is_gil(function))
        return RUNTIME;
    return (strstr(module, ".so") && !*function->file) || strstr(function->file, "/.cargo/")
               ? LIBRARY
               : PROGRAM;
}

/* In a Python program, native code is the interpreter's or a library's. */
static void follow(const struct lw_stacks *stacks, uint32_t at, enum owner owner,
                   struct context *contexts, struct lw_own_frame *found)
{
    const struct lw_frame *frame = &stacks->frames[at];
    bool is_python = stacks->functions[frame->function].kind == LW_FUNCTION_PYTHON;
    struct context above =
        frame->caller == LW_NO_INDEX ? (struct context){0} : contexts[frame->caller];
    bool is_own =
        above.is_in_python ? is_python && owner >= above.owner : is_python || owner >= above.owner;
    contexts[at] =
        (struct context){is_own ? (uint8_t)owner : above.owner, above.is_in_python || is_python};
    found[at] = is_own ? (struct lw_own_frame){at, LW_NO_INDEX, owner <= RUNTIME, true}
                       : found[frame->caller];
    bool is_telling =
        found[at].called == LW_NO_INDEX || is_gil(&stacks->functions[frame->function]);
    if (!is_own && is_telling && owner != NOBODY)
        found[at].called = at;
    found[at].is_direct = found[at].is_direct && (is_own || owner == SYSTEM);
}

struct lw_own_frame *lw_find_own_frames(const struct lw_stacks *stacks)
{
    uint8_t *owners = calloc(stacks->function_count + 1, sizeof *owners);
    struct context *contexts = calloc(stacks->frame_count + 1, sizeof *contexts);
    struct lw_own_frame *found =
        owners && contexts ? calloc(stacks->frame_count + 1, sizeof *found) : NULL;
    for (size_t i = 0; found && i < stacks->function_count; i++)
        owners[i] = (uint8_t)owner_of(&stacks->functions[i]);
    for (uint32_t i = 0; found && i < stacks->frame_count; i++)
        follow(stacks, i, owners[stacks->frames[i].function], contexts, found);
    free(owners);
    free(contexts);
    return found;
}
