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

/* A mark is a word of the library's version. The last two keep MPICH's ABI. */
static const struct family {
    const char *mark, *adapter, *package;
} families[] = {{"Open MPI", "openmpi", "libopenmpi-dev"},
                {"MPICH", "mpich", "libmpich-dev"},
                {"Intel(R) MPI", "mpich", "libmpich-dev"},
                {"MVAPICH", "mpich", "libmpich-dev"}};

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
        if (found && home_of(found).dli_fbase == home_of(families).dli_fbase)
            found = NULL;
        dlclose(handle);
    }
    return found;
}

/* MPI 5's standard ABI has handles of its own, though the library still gives its maker's name.
 * Another build of MPI 5 answers -1, and drafts of that ABI have only its file name. */
static bool has_standard_abi(const char *library)
{
    int (*get_abi)(int *, int *), major = -1, minor;
    *(void **)&get_abi = mpi_find_next("PMPI_Abi_get_version");
    if (get_abi)
        get_abi(&major, &minor);
    return major >= 0 || strstr(library, "/libmpi_abi.so");
}

static const struct family *identify(const char *library)
{
    if (has_standard_abi(library))
        mpi_refuse(
            "%s uses MPI 5's standard ABI (%s), which --mpi does not support. Run it "
            "without --mpi, or build it for its MPI's own ABI: with mpicc instead of mpicc_abi.",
            program_invocation_short_name, library);
    static char version[VERSION_BYTES];
    int (*get_version)(char *, int *), length;
    *(void **)&get_version = mpi_find_next("PMPI_Get_library_version");
    if (get_version)
        get_version(version, &length);
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        if (strstr(version, families[i].mark))
            return &families[i];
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
    const char *library = home_of(init).dli_fname, *own = home_of(families).dli_fname;
    const struct family *family = identify(library);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/lapwing-mpi-%s.so", (int)(strrchr(own, '/') - own), own,
             family->adapter);
    if (access(path, F_OK) != 0)
        mpi_refuse(
            "%s uses %s, and this Lapwing was built without an adapter for it. Install the "
            "headers of its ABI (%s on Debian) and build Lapwing again, or run without --mpi.",
            program_invocation_short_name, family->mark, family->package);
    dlopen(library, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    void *handle = dlopen(path, RTLD_NOW);
    const struct mpi_adapter *adapter = handle ? dlsym(handle, MPI_ADAPTER_SYMBOL) : NULL;
    if (!adapter)
        mpi_refuse("the %s adapter does not fit %s: %s. Use the MPI and the Lapwing that the "
                   "program was built with, or run without --mpi.",
                   family->mark, program_invocation_short_name, dlerror());
    return adapter;
}
