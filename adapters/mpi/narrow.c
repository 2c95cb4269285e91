#include "narrow.h"

#include "abi.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ARRAYS = 4
};

struct party {
    int own_size, peer_size;
    bool is_root;
};

/* A call with arrays ends in its communicator. Its root, if it has one, comes just before. */
static int find_party(const mpi_word *words, size_t count, struct party *party)
{
    MPI_Comm handle = (MPI_Comm)words[count - 1];
    int is_inter, rank, error = PMPI_Comm_test_inter(handle, &is_inter);
    if (error)
        return error;
    PMPI_Comm_rank(handle, &rank);
    PMPI_Comm_size(handle, &party->own_size);
    party->peer_size = party->own_size;
    if (is_inter)
        PMPI_Comm_remote_size(handle, &party->peer_size);
    party->is_root = (int)words[count - 2] == (is_inter ? LW_MPI_ROOT : rank);
    return LW_MPI_SUCCESS;
}

/* 0 for an array that MPI does not look at, which may be no array at all. */
static int length_of(char letter, const struct party *party, const mpi_word *words)
{
    if ((letter == 'r' && !party->is_root) ||
        (letter == 's' && words[0] == (mpi_word)LW_MPI_IN_PLACE))
        return 0;
    return letter == 'l' ? party->own_size : party->peer_size;
}

static bool fits(int64_t number)
{
    return number >= INT_MIN && number <= INT_MAX;
}

static bool narrow_array(mpi_word *word, int *room, int length)
{
    const int64_t *large = (const int64_t *)*word;
    for (int i = 0; large && i < length; i++) {
        if (!fits(large[i]))
            return false;
        room[i] = (int)large[i];
    }
    *word = large && length ? (mpi_word)room : 0;
    return true;
}

static int fail(int error)
{
    PMPI_Comm_call_errhandler(LW_MPI_COMM_SELF, error);
    return error;
}

static int narrow_arrays(struct mpi_narrowed *call, const char *letters)
{
    struct party party;
    int error = find_party(call->words, strlen(letters), &party);
    if (error)
        return error;
    int *room = call->arrays =
        calloc((size_t)party.own_size + (size_t)party.peer_size, MOST_ARRAYS * sizeof *room);
    if (!room)
        return fail(LW_MPI_ERR_NO_MEM);
    for (size_t i = 0; letters[i]; i++) {
        if (letters[i] == '.' || letters[i] == 'c')
            continue;
        int length = length_of(letters[i], &party, call->words);
        if (!narrow_array(&call->words[i], room, length))
            return fail(LW_MPI_ERR_ARG);
        room += length;
    }
    return LW_MPI_SUCCESS;
}

int mpi_narrow(struct mpi_narrowed *call, const char *letters)
{
    for (size_t i = 0; letters[i]; i++)
        if (letters[i] == 'c' && !fits((int64_t)call->words[i]))
            return fail(LW_MPI_ERR_ARG);
    return letters[strspn(letters, ".c")] ? narrow_arrays(call, letters) : LW_MPI_SUCCESS;
}
