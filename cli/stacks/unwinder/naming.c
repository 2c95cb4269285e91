#include "cli/stacks/unwinder/naming.h"

#include "cli/memory.h"

#include "base/prefix.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A key of a binary's `site_places` is an address, and then these. */
enum {
    HIDES = 1,
    IS_GUESSED = 2,
    OF_CALLEE = 4,
    KEY_BITS = 3
};

/* A program that has the interpreter linked into it has functions of its own there too. */
static bool is_of_interpreter(const struct binary *binary, const char *function)
{
    const char *name = binary->name + (lw_starts_with(binary->name, "lib") ? 3 : 0);
    if (lw_starts_with(name, "python") && (!name[6] || (name[6] >= '0' && name[6] <= '9')))
        return !function || strcmp(function, "_start") != 0;
    return function &&
           (lw_starts_with(function, "_Py") || lw_starts_with(function, "PyEval_") ||
            lw_starts_with(function, "PyObject_") || lw_starts_with(function, "PyRun_"));
}

/* Its wrappers only repeat the functions that they call. */
static bool is_agent(const struct module *module)
{
    return module && strcmp(module->binary->name, "lapwing-stacks.so") == 0;
}

/* Code with no symbol is known by where its function starts, or else the gap that it lies in. */
static uint64_t unnamed_start(struct binary *binary, uint64_t address)
{
    uint64_t start = binary_between_starts(binary, address).start;
    return frame_rule_at(binary, address)->has_tables ? start : start + 1;
}

/* Returns where they are in `kept`. They are innermost first. */
static uint32_t name_address(struct naming *naming, struct binary *binary, uint64_t address,
                             bool is_guessed, bool hides_interpreter)
{
    uint32_t at = (uint32_t)naming->kept_count;
    MEMORY_PUSH(naming->kept, naming->kept_count);
    if (hides_interpreter &&
        is_of_interpreter(binary, symbols_table_name(binary->symbols, address)))
        return at;
    struct source_place places[MOST_INLINED_PLACES];
    size_t count = symbols_find(binary->symbols, address, places);
    char unnamed[320];
    snprintf(unnamed, sizeof unnamed, "%.256s+0x%" PRIx64, binary->name,
             unnamed_start(binary, address));
    for (size_t i = count; i-- > 0;) {
        const struct logged_site site = {.function =
                                             places[i].function ? places[i].function : unnamed,
                                         .file = places[i].file,
                                         .module = binary->name,
                                         .line = places[i].line,
                                         .is_inlined = i > 0,
                                         .is_guessed = is_guessed && i == 0};
        uint32_t number = stack_log_site(naming->log, &site);
        *MEMORY_PUSH(naming->kept, naming->kept_count) = number;
    }
    naming->kept[at] = (uint32_t)count;
    return at;
}

static void add_once(struct naming *naming, uint32_t site)
{
    if (!naming->count || naming->sites[naming->count - 1] != site)
        *MEMORY_PUSH(naming->sites, naming->count) = site;
}

static void add_stand_in(struct naming *naming, const char *name, enum lw_function_kind kind)
{
    add_once(naming,
             stack_log_site(naming->log, &(struct logged_site){.function = name, .kind = kind}));
}

static void add_cut(struct naming *naming)
{
    add_stand_in(naming, "[cut]", LW_FUNCTION_CUT);
}

/* Code with no name, such as a kernel that oneDNN has generated, is known by what called it. */
static uint32_t name_by_caller(struct naming *naming, struct code_place caller)
{
    struct binary *binary = caller.module->binary;
    uint64_t address = caller.address - caller.module->bias, key = address << KEY_BITS | OF_CALLEE;
    uint32_t site = lw_index_get(&binary->site_places, key);
    if (site != UINT32_MAX)
        return site;
    struct source_place places[MOST_INLINED_PLACES];
    symbols_find(binary->symbols, address, places);
    char *name =
        memory_format("[JIT code] of %s", places->function ? places->function : binary->name);
    site = stack_log_site(naming->log, &(struct logged_site){.function = name,
                                                             .module = binary->name,
                                                             .kind = LW_FUNCTION_JIT,
                                                             .is_guessed = true});
    free(name);
    return memory_place(&binary->site_places, key, site);
}

/* Python's trampolines for perf only repeat its frames. */
static void add_compiled(struct naming *naming, const struct walk *walk, size_t at, bool has_python)
{
    const char *name = walk->jit ? perf_map_find(walk->jit, walk->frames[at].place.address) : NULL;
    if (name && has_python && lw_starts_with(name, "py::"))
        return;
    while (at < walk->count && !walk->frames[at].place.module)
        at++;
    if (name)
        *MEMORY_PUSH(naming->sites, naming->count) = stack_log_site(
            naming->log, &(struct logged_site){.function = name, .kind = LW_FUNCTION_JIT});
    else if (at < walk->count)
        add_once(naming, name_by_caller(naming, walk->frames[at].place));
    else
        add_stand_in(naming, "[unknown code]", LW_FUNCTION_JIT);
}

/* Returns false if it is hidden. */
static bool add_native(struct naming *naming, const struct native_frame *frame, bool hides)
{
    struct binary *binary = frame->place.module->binary;
    uint64_t address = frame->place.address - frame->place.module->bias;
    uint64_t key =
        address << KEY_BITS | (frame->is_guessed ? IS_GUESSED : 0U) | (hides ? HIDES : 0U);
    uint32_t at = lw_index_get(&binary->site_places, key);
    if (at == UINT32_MAX)
        at = memory_place(&binary->site_places, key,
                          name_address(naming, binary, address, frame->is_guessed, hides));
    for (uint32_t i = 1; i <= naming->kept[at]; i++)
        *MEMORY_PUSH(naming->sites, naming->count) = naming->kept[at + i];
    return naming->kept[at];
}

/* The interpreter's other locks are semaphores, so a condition is the GIL's. */
static bool is_of_gil(struct code_place callee)
{
    struct binary *binary = callee.module ? callee.module->binary : NULL;
    if (!binary ||
        !(lw_starts_with(binary->name, "libc.") || lw_starts_with(binary->name, "libpthread")))
        return false;
    const char *name = symbols_table_name(binary->symbols, callee.address - callee.module->bias);
    return name && strstr(name, "pthread_cond_");
}

static void add_hidden(struct naming *naming, const struct walk *walk, size_t at, bool has_python)
{
    if (at && is_of_gil(walk->frames[at - 1].place))
        add_stand_in(naming, LW_GIL_FUNCTION, LW_FUNCTION_NATIVE);
    if (!has_python)
        add_stand_in(naming, "[Python interpreter]", LW_FUNCTION_NATIVE);
}

/* A frame that the interpreter has yet to enter goes with its caller. */
static uint64_t next_anchor(const struct python_stack *python)
{
    for (size_t i = 0; i < python->count; i++)
        if (python->frames[i].anchor)
            return python->frames[i].anchor;
    return UINT64_MAX - 1;
}

static void add_python_below(struct naming *naming, struct python_stack *python, uint64_t end)
{
    for (; python->count && next_anchor(python) < end; python->frames++, python->count--) {
        uint32_t site = python_codes_site(python->codes, naming->log, python->frames);
        if (site)
            *MEMORY_PUSH(naming->sites, naming->count) = site;
        if (!site || (python->count == 1 && python->is_cut))
            add_cut(naming);
    }
}

uint32_t naming_stack(struct naming *naming, const struct walk *walk, bool has_root,
                      struct python_stack python)
{
    naming->count = 0;
    bool hides = python.codes && !naming->shows_interpreter, has_python = python.count;
    for (size_t i = 0; i < walk->count; i++) {
        const struct native_frame *frame = &walk->frames[i];
        add_python_below(naming, &python,
                         has_root && i + 1 == walk->count ? UINT64_MAX : frame->end);
        if (i && is_agent(frame->place.module))
            continue;
        if (!frame->place.module)
            add_compiled(naming, walk, i, has_python);
        else if (!add_native(naming, frame, hides))
            add_hidden(naming, walk, i, has_python);
    }
    if (!has_root || !naming->count || (python.is_cut && !has_python))
        add_cut(naming);
    add_python_below(naming, &python, UINT64_MAX);
    for (size_t low = 0, high = naming->count - 1; low < high; low++, high--) {
        uint32_t site = naming->sites[low];
        naming->sites[low] = naming->sites[high];
        naming->sites[high] = site;
    }
    return stack_log_stack(naming->log, naming->sites, naming->count);
}

void naming_free(struct naming *naming)
{
    free(naming->kept);
    free(naming->sites);
}
