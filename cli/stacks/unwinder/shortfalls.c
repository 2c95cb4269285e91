#include "cli/stacks/unwinder/shortfalls.h"

#include "cli/memory.h"

#include "adapters/stacks/capture/messages.h"

#include "api/private.h"
#include "base/hash.h"

#include <sys/stat.h>

enum {
    MOST_OF_A_KIND = 4
};

static const char *const reasons[REFUSALS] = {
    [REFUSAL_SANITIZER] = "it runs under a sanitizer. Profile a build without one",
    [REFUSAL_VALGRIND] = "it runs under Valgrind. Profile it by itself",
    [REFUSAL_GO] = "it is a Go program, whose runtime needs the same signal. Use Go's pprof",
    [REFUSAL_C_LIBRARY] = "its C library is not glibc",
    [REFUSAL_KERNEL] = "the kernel refused a call that sampling needs",
    [REFUSAL_NO_AGENT] = ("it did not load Lapwing's agent. It must be a 64-bit program, keep "
                          "LD_PRELOAD and LAPWING_STACKS_EXCHANGE, and share Lapwing's user and "
                          "/proc")};

/* It frees the message. */
static void warn(struct shortfalls *shortfalls, size_t *count, const char *code, char *message)
{
    size_t said = shortfalls->said.count;
    if (*count < MOST_OF_A_KIND &&
        memory_place(&shortfalls->said, lw_hash_bytes(message, strlen(message), 0), said) == said) {
        lapwing_private_warn(code, message);
        ++*count;
    }
    free(message);
}

static const char *explain(uint32_t refusal, const char *program, const struct binary *binary)
{
    if (refusal && refusal < REFUSAL_NO_AGENT)
        return reasons[refusal];
    struct stat file;
    if (!*program || (stat(program, &file) == 0 && file.st_mode & (S_ISUID | S_ISGID)))
        return "it is setuid or has other privileges, so it loads nothing of ours";
    if (binary && binary->is_go)
        return reasons[REFUSAL_GO];
    return binary && binary->is_static ? "it is statically linked. Link it dynamically"
                                       : reasons[REFUSAL_NO_AGENT];
}

void shortfalls_note_refusal(struct shortfalls *shortfalls, uint32_t refusal, const char *name,
                             const char *program, const struct binary *binary)
{
    warn(shortfalls, &shortfalls->programs, "stacks_missing",
         memory_format("%s has no stacks, and its CPU time is unexplained: %s.", name,
                       explain(refusal, program, binary)));
}

void shortfalls_note_python(struct shortfalls *shortfalls, const char *name)
{
    warn(shortfalls, &shortfalls->programs, "stacks_python",
         memory_format("The stacks of %s have no Python frames. Those need CPython 3.%d to 3.%d, "
                       "built with the GIL.",
                       name, PYTHON_OLDEST_MINOR, PYTHON_NEWEST_MINOR));
}

void shortfalls_note_file(struct shortfalls *shortfalls, const char *path)
{
    warn(
        shortfalls, &shortfalls->files, "stacks_file",
        memory_format("%s was deleted or replaced before it could be read, or is private. Any time "
                      "in it is shown as JIT code.",
                      path));
}

void shortfalls_free(struct shortfalls *shortfalls)
{
    lw_index_free(&shortfalls->said);
}
