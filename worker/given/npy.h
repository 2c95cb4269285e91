/* Reading NumPy's .npy files, versions 1 to 3. A failure becomes the worker's error. */
#ifndef LW_WORKER_NPY_H
#define LW_WORKER_NPY_H

#include "worker/settings.h"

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

/* Reads the header. The file may be a pipe. Close it whether or not this succeeds. */
bool npy_open(struct npy *npy, const char *path);
void npy_close(struct npy *npy);

/* Reads `count` items of `item_bytes` each, into row-major order and this machine's byte order. */
bool npy_read(const struct npy *npy, void *items);

/* Writes one item of kind 'S' or 'U' as UTF-8 and a NUL, in at most `item_bytes` + 1 bytes. */
bool npy_string(const struct npy *npy, const void *item, char *string);

#endif
