#include "choose.h"

#include "refuse.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Above any MPI's MPI_MAX_LIBRARY_VERSION_STRING. */
#define VERSION_BYTES (32 << 10)
#define STANDARD_ABI_VERSION 1

/* A mark is a word of the library's version. The last two keep MPICH's ABI and launcher. */
static const struct maker {
    const char *mark, *family, *adapter;
} makers[] = {{"Open MPI", "Open MPI", "openmpi"},
              {"MPICH", "MPICH", "mpich"},
              {"Intel(R) MPI", "MPICH", "mpich"},
              {"MVAPICH", "MPICH", "mpich"}};

struct nth_object {
    size_t left;
    const char *name;
};

static int count_down(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct nth_object *wanted = context;
    wanted->name = object->dlpi_name;
    return wanted->left-- == 0;
}

static Dl_info home_of(const void *address)
{
    Dl_info home = {0};
    dladdr(address, &home);
    return home;
}

/* RTLD_NEXT does not see a library that was loaded privately, as Python loads its modules.
 * dlopen must not be called from inside dl_iterate_phdr, which holds the loader's lock. */
void *mpi_find_next(const char *symbol)
{
    void *found = dlsym(RTLD_NEXT, symbol);
    for (size_t i = 0; !found; i++) {
        struct nth_object object = {i, NULL};
        if (!dl_iterate_phdr(count_down, &object))
            break;
        void *handle = *object.name ? dlopen(object.name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        if (!handle)
            continue;
        found = dlsym(handle, symbol);
        if (found && home_of(found).dli_fbase == home_of(makers).dli_fbase)
            found = NULL;
        dlclose(handle);
    }
    return found;
}

/* MPI 5's standard ABI has handles of its own, though the library still gives its maker's name.
 * Another build of MPI 5 answers -1. Drafts of that ABI have only its file name, and other values.
 */
static bool has_standard_abi(const char *library)
{
    int (*get_abi)(int *, int *), major = -1, minor;
    *(void **)&get_abi = mpi_find_next("PMPI_Abi_get_version");
    if (get_abi)
        get_abi(&major, &minor);
    if (major != STANDARD_ABI_VERSION && (major >= 0 || strstr(library, "/libmpi_abi.so")))
        mpi_refuse("%s uses another version of MPI's standard ABI (%s) than version %d, which "
                   "--mpi supports. Run it without --mpi, or build it for its MPI's own ABI: with "
                   "mpicc instead of mpicc_abi.",
                   program_invocation_short_name, library, STANDARD_ABI_VERSION);
    return major == STANDARD_ABI_VERSION;
}

static const struct maker *identify(const char *library)
{
    static char version[VERSION_BYTES];
    int (*get_version)(char *, int *), length;
    *(void **)&get_version = mpi_find_next("PMPI_Get_library_version");
    if (get_version)
        get_version(version, &length);
    for (size_t i = 0; i < sizeof makers / sizeof *makers; i++)
        if (strstr(version, makers[i].mark))
            return &makers[i];
    mpi_refuse("%s uses %s (%.*s), and --mpi supports only Open MPI, MPICH, Intel MPI and "
               "MVAPICH. Run it without --mpi, or build it with one of those.",
               program_invocation_short_name, library, (int)strcspn(version, "\n"), version);
}

/* An adapter links no MPI, and so can never bring a second one into the process. */
const struct mpi_adapter *mpi_choose_adapter(void)
{
    void *init = mpi_find_next("PMPI_Init");
    if (!init)
        return NULL;
    const char *library = home_of(init).dli_fname, *own = home_of(makers).dli_fname;
    const struct maker *maker = identify(library);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/lapwing-mpi-%s.so", (int)(strrchr(own, '/') - own), own,
             has_standard_abi(library) ? "standard" : maker->adapter);
    if (access(path, F_OK) != 0)
        mpi_refuse(
            "%s uses %s, whose adapter %s is missing. Install Lapwing again, or run without --mpi.",
            program_invocation_short_name, maker->mark, path);
    dlopen(library, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    void *handle = dlopen(path, RTLD_NOW);
    const struct mpi_adapter *adapter = handle ? dlsym(handle, MPI_ADAPTER_SYMBOL) : NULL;
    if (!adapter)
        mpi_refuse("the %s adapter does not fit %s: %s. Use the MPI and the Lapwing that the "
                   "program was built with, or run without --mpi.",
                   maker->mark, program_invocation_short_name, dlerror());
    *adapter->family = maker->family;
    return adapter;
}
