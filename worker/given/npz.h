/* Reading NumPy's .npz files, which are zip archives of .npy files. A failure becomes the worker's
 * error. */
#ifndef LW_WORKER_NPZ_H
#define LW_WORKER_NPZ_H

#include "worker/given/npy.h"

struct npz_array {
    char *name;
    unsigned flags, method;
    uint32_t crc;
    uint64_t offset, packed_bytes, bytes;
};

struct npz {
    const char *path;
    int file;
    struct npz_array *arrays; /* At least one, in the order in which they were saved. */
    size_t count;
};

/* Lists the arrays. The file stays the caller's. Call npz_free whether or not this succeeds. */
bool npz_open(struct npz *npz, int file, const char *path);
void npz_free(struct npz *npz);

/* Opens one array for `load`, which must read all of it. Its path is "FILE:NAME". */
bool npz_read(const struct npz *npz, const struct npz_array *array,
              bool (*load)(void *context, const struct npy *npy), void *context);

#endif
