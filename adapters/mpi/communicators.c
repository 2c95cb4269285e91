/* The state is an attribute of the communicator, so it ends with it and a reused handle starts
 * afresh. */
#include "communicators.h"

#include "base/hash.h"

#include <pthread.h>
#include <stdlib.h>

static int attribute = LW_MPI_KEYVAL_INVALID;
static struct communicator *world;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct communicator *living; /* By members, then twin. */

static void enlist(struct communicator *added)
{
    pthread_mutex_lock(&mutex);
    struct communicator **link = &living;
    while (*link && (*link)->members < added->members)
        link = &(*link)->next;
    for (; *link && (*link)->members == added->members && (*link)->twin == added->twin;
         added->twin++)
        link = &(*link)->next;
    added->next = *link;
    *link = added;
    pthread_mutex_unlock(&mutex);
}

/* A duplicate gets a state of its own. */
static int leave_behind(MPI_Comm handle, int key, void *unused, void *value, void *copy,
                        int *is_copied)
{
    (void)handle, (void)key, (void)unused, (void)value, (void)copy;
    *is_copied = 0;
    return LW_MPI_SUCCESS;
}

static int forget(MPI_Comm handle, int key, void *value, void *unused)
{
    (void)handle, (void)key, (void)unused;
    struct communicator *gone = value;
    pthread_mutex_lock(&mutex);
    struct communicator **link = &living;
    while (*link != gone)
        link = &(*link)->next;
    *link = gone->next;
    if (gone == world)
        world = NULL;
    pthread_mutex_unlock(&mutex);
    free(gone);
    return LW_MPI_SUCCESS;
}

/* False if some belong to another job, as after MPI_Comm_spawn. */
static bool hash_members(MPI_Comm handle, int size, uint64_t *hash)
{
    int *own = calloc(2 * (size_t)size, sizeof *own);
    if (!own)
        return false;
    int *in_world = own + size;
    for (int i = 0; i < size; i++)
        own[i] = i;
    MPI_Group group, everyone;
    PMPI_Comm_group(handle, &group);
    PMPI_Comm_group(LW_MPI_COMM_WORLD, &everyone);
    PMPI_Group_translate_ranks(group, size, own, everyone, in_world);
    PMPI_Group_free(&group);
    PMPI_Group_free(&everyone);
    bool all_known = true;
    for (int i = 0; i < size; i++) {
        all_known &= in_world[i] != LW_MPI_UNDEFINED;
        *hash += lw_hash_mix((uint64_t)in_world[i] + 1);
    }
    free(own);
    return all_known;
}

/* In an intercommunicator a rank waits for the other group only, so not always for the last. */
static struct communicator *adopt(MPI_Comm handle, uint64_t origin)
{
    struct communicator *state = calloc(1, sizeof *state);
    if (!state)
        return NULL;
    int is_inter, size;
    PMPI_Comm_test_inter(handle, &is_inter);
    PMPI_Comm_size(handle, &size);
    if (!is_inter && size > 1 && hash_members(handle, size, &state->members))
        state->size = size;
    enlist(state);
    state->key = lw_hash_mix(state->members + origin);
    PMPI_Comm_set_attr(handle, attribute, state);
    return state;
}

void communicators_start(void)
{
    PMPI_Comm_create_keyval(leave_behind, forget, &attribute, NULL);
    world = adopt(LW_MPI_COMM_WORLD, 1);
}

/* One whose making we did not see is adopted at its first collective, on all its ranks alike. */
struct communicator *communicators_find(MPI_Comm handle)
{
    if (!world || handle == LW_MPI_COMM_NULL)
        return NULL;
    if (handle == LW_MPI_COMM_WORLD)
        return world;
    struct communicator *state;
    int found;
    if (PMPI_Comm_get_attr(handle, attribute, (void *)&state, &found) != LW_MPI_SUCCESS)
        return NULL;
    return found ? state : adopt(handle, 0);
}

void communicators_note_child(MPI_Comm parent, MPI_Comm child)
{
    struct communicator *state = communicators_find(parent);
    if (!state)
        return;
    state->children++;
    if (child != LW_MPI_COMM_NULL)
        adopt(child, state->size ? lw_hash_mix(state->key + state->children) : 0);
}
