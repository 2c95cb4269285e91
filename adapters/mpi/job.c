#include "job.h"

#include "refuse.h"

#include "base/hash.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

static long number_in(const char *setting)
{
    const char *text = getenv(setting);
    return text ? strtol(text, NULL, 10) : -1;
}

/* MPICH's launcher does not name the job in the environment. Its proxy on each host made the
 * rank's PMI socket, and was given the launcher's address. */
static uint64_t hydra_key(void)
{
    struct ucred proxy;
    socklen_t length = sizeof proxy;
    if (getsockopt((int)number_in("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &proxy, &length) != 0)
        return 0;
    char path[64], words[4096];
    snprintf(path, sizeof path, "/proc/%d/cmdline", proxy.pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    size_t bytes = fread(words, 1, sizeof words - 1, file);
    fclose(file);
    words[bytes] = '\0';
    static const char option[] = "--control-port";
    const char *found = memmem(words, bytes, option, sizeof option);
    return found ? lw_hash_text(found + sizeof option) : 0;
}

uint64_t mpi_job_key(int size)
{
    const char *name = getenv("PMIX_NAMESPACE");
    name = name ? name : getenv("I_MPI_HYDRA_UUID");
    return lw_hash_bytes(&size, sizeof size, name ? lw_hash_text(name) : hydra_key());
}

void mpi_job_check_launcher(int size, const char *own_family)
{
    static const char *const launchers[][2] = {{"OMPI_COMM_WORLD_SIZE", "Open MPI"},
                                               {"PMI_SIZE", "MPICH"}};
    for (size_t i = 0; size == 1 && i < sizeof launchers / sizeof *launchers; i++) {
        long started = number_in(launchers[i][0]);
        if (started > 1 && strcmp(launchers[i][1], own_family) != 0)
            mpi_refuse("%s uses %s, but a launcher for %s started it, so each of the "
                       "%ld ranks would run alone. Use the mpirun of its own MPI.",
                       program_invocation_short_name, own_family, launchers[i][1], started);
    }
}
