#include "cli/writer/temporary_files.h"

#include "cli/memory.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct entry {
    struct entry *earlier;
    char *path, *published; /* The second is null for a folder. */
    bool is_published;
};

/* A handler may walk the list at any moment, so an entry is whole before it is linked. */
static struct entry *_Atomic newest;

static void remove_all(void)
{
    for (const struct entry *entry = newest; entry; entry = entry->earlier) {
        if (!entry->published)
            rmdir(entry->path);
        else if (unlink(entry->path) != 0)
            unlink(entry->published);
    }
}

static void remove_and_end(int signal)
{
    remove_all();
    raise(signal);
}

static void watch_for_the_end(void)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXFSZ};
    static bool is_watching;
    if (is_watching)
        return;
    is_watching = true;
    atexit(temporary_files_remove);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction before,
            action = {.sa_handler = remove_and_end, .sa_flags = (int)SA_RESETHAND};
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(signals[i], &action, NULL);
    }
}

void temporary_files_add(const char *path, bool is_folder)
{
    watch_for_the_end();
    struct entry *entry = memory_need(calloc(1, sizeof *entry));
    entry->earlier = newest;
    entry->path = memory_need(strdup(path));
    if (!is_folder) {
        const char *name = strrchr(path, '/') + 1;
        entry->published = memory_format("%.*s%s", (int)(name - path), path, name + 1);
    }
    newest = entry;
}

int temporary_files_publish(void)
{
    for (struct entry *entry = newest; entry; entry = entry->earlier) {
        if (!entry->published || entry->is_published)
            continue;
        if (rename(entry->path, entry->published) != 0)
            return errno;
        entry->is_published = true;
    }
    return 0;
}

void temporary_files_keep(void)
{
    for (struct entry *entry = atomic_exchange(&newest, NULL), *earlier; entry; entry = earlier) {
        earlier = entry->earlier;
        free(entry->path);
        free(entry->published);
        free(entry);
    }
}

void temporary_files_remove(void)
{
    remove_all();
    temporary_files_keep();
}
