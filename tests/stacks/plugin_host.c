/* Usage: plugin_host LIBRARY...
 * Runs each in turn, at the address that the one before it has left. Each is loaded by the
 * same path too, if LINK names one. */
#include "truth.h"

#include <dlfcn.h>

int main(int argc, char **argv)
{
    void *first = NULL;
    for (int i = 1; i < argc; i++) {
        const char *link = getenv("LINK");
        CHECK(!link || ((i == 1 || unlink(link) == 0) && symlink(argv[i], link) == 0));
        void *library = dlopen(link ? link : argv[i], RTLD_NOW);
        CHECK(library);
        union {
            void *address;
            void (*call)(int64_t ms);
        } run = {dlsym(library, "run_plugin")};
        first = first ? first : run.address;
        CHECK(first && run.address == first);
        run.call(i % 2 ? 300 : 150);
        CHECK(dlclose(library) == 0);
    }
}
