/* Reading NumPy's .npy files, versions 1 to 3. A failure becomes the worker's error. */
#ifndef LW_WORKER_NPY_H
#define LW_WORKER_NPY_H

#include "worker/given/tensor.h"

#include <stdio.h>

struct npy {
    const char *path;
    FILE *stream;
    struct worker_shape shape;
    size_t count;
    char kind; /* NumPy's letter for the type, such as 'f'. */
    size_t item_bytes;
    bool swapped, fortran_order;
};

/* Reads the header from a stream of at most `bytes`, which may be a pipe and stays the caller's. */
bool npy_open(struct npy *npy, FILE *stream, const char *path, uint64_t bytes);

/* Reads the array. NumPy saves a type that it lacks, such as bfloat16, as raw items: those are
 * taken to be of the `wanted` type. */
bool npy_load(const struct npy *npy, const struct element *wanted, struct tensor *tensor);

#endif
