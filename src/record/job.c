#include "record/job.h"

#include "base/hash.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

/* Where launchers nest, the innermost wins, and they are listed so. */
static const struct launcher {
    enum lw_job_launcher kind;
    const char *rank, *size;
    const char *witness; /* Tells a real rank from a variable that is merely set. */
    const char *identity[3];
} launchers[] = {
    {LW_JOB_TORCHRUN,
     "RANK",
     "WORLD_SIZE",
     "LOCAL_RANK",
     {"TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT", "MASTER_PORT"}},
    {LW_JOB_OPEN_MPI,
     "OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_RANK",
     {"PMIX_NAMESPACE"}},
    {LW_JOB_PMI, "PMI_RANK", "PMI_SIZE", "PMI_RANK", {"SLURM_JOB_ID"}},
    /* A cluster's operator sets these for a whole container, which may go on to run mpirun. */
    {LW_JOB_TORCHRUN, "RANK", "WORLD_SIZE", "WORLD_SIZE", {"MASTER_PORT"}},
    /* A batch script has SLURM_PROCID too, but no step. */
    {LW_JOB_SLURM,
     "SLURM_PROCID",
     "SLURM_STEP_NUM_TASKS",
     "SLURM_STEP_ID",
     {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
};

/* -1 unless the variable holds a number that a rank can be. */
static int64_t read_number(const char *name)
{
    const char *text = lw_os_setting(name);
    if (!text || text[0] < '0' || text[0] > '9')
        return -1;
    char *rest;
    unsigned long long number = strtoull(text, &rest, 10);
    return !*rest && number <= INT32_MAX ? (int64_t)number : -1;
}

static uint64_t hash_identity(const struct launcher *launcher, uint32_t size)
{
    uint64_t key = (uint64_t)launcher->kind << 32 | size;
    for (size_t i = 0; i < sizeof launcher->identity / sizeof *launcher->identity; i++) {
        const char *text = launcher->identity[i] ? lw_os_setting(launcher->identity[i]) : NULL;
        key = lw_hash_bytes(text ? text : "", text ? strlen(text) : 0, key);
    }
    return key;
}

/* An interactive shell is a step of one task, or one whose id is among the reserved, highest. */
static bool is_slurm_shell(int64_t size)
{
    return size == 1 || read_number("SLURM_STEP_ID") < 0;
}

struct lw_job lw_job_find(void)
{
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        const struct launcher *launcher = &launchers[i];
        int64_t rank = read_number(launcher->rank), size = read_number(launcher->size);
        if (rank < 0 || !lw_os_setting(launcher->witness) ||
            (launcher->kind == LW_JOB_TORCHRUN && size < 0) ||
            (launcher->kind == LW_JOB_SLURM && is_slurm_shell(size)))
            continue;
        uint32_t known_size = size > rank ? (uint32_t)size : 0;
        return (struct lw_job){rank, hash_identity(launcher, known_size), known_size,
                               launcher->kind};
    }
    return (struct lw_job){.rank = -1};
}
