/* A small set of models or optimizers, by their identities. */
#ifndef LW_TORCH_ACTORS_H
#define LW_TORCH_ACTORS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MOST_ACTORS = 256 /* A model whose `forward` is called by name has one for each layer. */
};

struct actors {
    uint64_t count, list[MOST_ACTORS];
};

static inline bool actors_have(const struct actors *actors, uint64_t actor)
{
    for (uint64_t i = 0; i < actors->count; i++)
        if (actors->list[i] == actor)
            return true;
    return false;
}

static inline bool actors_are_full(const struct actors *actors)
{
    return actors->count == MOST_ACTORS;
}

/* A full set stays as it is. */
static inline void actors_add(struct actors *actors, uint64_t actor)
{
    if (!actors_are_full(actors))
        actors->list[actors->count++] = actor;
}

#endif
