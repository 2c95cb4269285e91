/* Loads the plugin that it is given, and unloads it before a thread that used it exits. It does not
 * link Lapwing itself. */
#include "host.h"

#include <dlfcn.h>

static void (*work)(void);
static pthread_barrier_t turn;

static void *work_and_outlive_it(void *unused)
{
    work();
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    return unused;
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    pthread_barrier_init(&turn, NULL, 2);
    for (int i = 0; i < 20; i++) {
        void *plugin = dlopen(argv[1], RTLD_NOW);
        CHECK(plugin != NULL);
        *(void **)&work = dlsym(plugin, "plugin_work");
        pthread_t thread = start_thread(work_and_outlive_it);
        pthread_barrier_wait(&turn);
        CHECK(dlclose(plugin) == 0);
        pthread_barrier_wait(&turn);
        join(thread);
    }
    pid_t child = fork_child();
    if (child)
        await_child(child);
    return 0;
}
