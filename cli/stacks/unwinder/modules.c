#include "cli/stacks/unwinder/modules.h"

#include "cli/memory.h"

#include "base/hash.h"

#include <string.h>

/* Null at the end, or where the message stops making sense. */
static const char *next_entry(const char **at, const char *end, struct module_entry *entry)
{
    if ((size_t)(end - *at) < sizeof *entry)
        return NULL;
    memcpy(entry, *at, sizeof *entry);
    const char *path = *at + sizeof *entry;
    if (entry->path_bytes > (size_t)(end - path) || !memchr(path, '\0', entry->path_bytes))
        return NULL;
    *at = path + entry->path_bytes;
    return path;
}

/* The place of the dynamic section tells most other files from the right one. */
static bool matches(const struct binary *binary, const struct module_entry *entry)
{
    const uint8_t *start = entry->fingerprint ? binary_bytes(binary, 0, FINGERPRINT_BYTES) : NULL;
    return binary->dynamic == entry->dynamic - entry->bias &&
           (!start || module_fingerprint(start) == entry->fingerprint);
}

static struct binary *find_known(const struct modules *modules, const struct module_entry *entry,
                                 uint64_t identity)
{
    for (size_t i = 0; i < modules->count; i++)
        if (modules->list[i].identity == identity && matches(modules->list[i].binary, entry))
            return modules->list[i].binary;
    return NULL;
}

static struct binary *open_matching(struct binaries *binaries, const struct module_entry *entry,
                                    char *path)
{
    struct binary *binary = binaries_open(binaries, path);
    free(path);
    return binary && matches(binary, entry) ? binary : NULL;
}

/* A process that is still there may have another root, or a file that has been deleted. */
static struct binary *open_module(const struct module_sources *sources,
                                  const struct module_entry *entry, const char *folder,
                                  const char *path)
{
    struct binaries *binaries = sources->binaries;
    if (strcmp(path, "linux-vdso.so.1") == 0)
        return binaries_open_vdso(binaries);
    const char *name = *path ? path : sources->program;
    struct binary *binary = open_matching(binaries, entry,
                                          *name == '/' ? memory_format("%s", name)
                                                       : memory_format("%s/%s", folder, name));
    if (binary)
        return binary;
    static const char own[] = "/proc/self/";
    int pid = sources->pid;
    return open_matching(binaries, entry,
                         !*path ? memory_format("/proc/%d/exe", pid)
                         : strncmp(path, own, sizeof own - 1) == 0
                             ? memory_format("/proc/%d/%s", pid, path + sizeof own - 1)
                             : memory_format("/proc/%d/root/%s", pid, path));
}

static int compare_modules(const void *left, const void *right)
{
    const struct module *a = left, *b = right;
    return (a->code.start > b->code.start) - (a->code.start < b->code.start);
}

const char *modules_read(struct modules *modules, const struct module_sources *sources,
                         const struct message *message)
{
    const char *at = (const char *)(message + 1), *end = (const char *)message + message->bytes;
    struct module_entry entry;
    const char *folder = next_entry(&at, end, &entry), *missing = NULL;
    struct modules found = {0};
    for (const char *path; folder && (path = next_entry(&at, end, &entry));) {
        uint64_t identity = lw_hash_bytes(path, strlen(path), entry.dynamic);
        struct binary *binary = find_known(modules, &entry, identity);
        binary = binary ? binary : find_known(sources->other, &entry, identity);
        binary = binary ? binary : open_module(sources, &entry, folder, path);
        if (binary)
            *MEMORY_PUSH(found.list, found.count) =
                (struct module){binary,
                                entry.bias,
                                identity,
                                {binary->code.start + entry.bias, binary->code.end + entry.bias}};
        else if (!missing && (*path || !found.count))
            missing = *path ? path : sources->program;
    }
    if (found.count)
        qsort(found.list, found.count, sizeof *found.list, compare_modules);
    free(modules->list);
    *modules = found;
    return missing;
}

const struct module *modules_find(const struct modules *modules, uint64_t address)
{
    if (!modules->count || address >= modules->list[modules->count - 1].code.end)
        return NULL;
    size_t next = 0;
    for (size_t end = modules->count; next < end;) {
        size_t middle = next + (end - next) / 2;
        if (modules->list[middle].code.start <= address)
            next = middle + 1;
        else
            end = middle;
    }
    return next && address < modules->list[next - 1].code.end ? &modules->list[next - 1] : NULL;
}
