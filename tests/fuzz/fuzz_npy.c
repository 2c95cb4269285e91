/* A model's input, as a NumPy file. */
#include "harness.h"

#include "worker/given/npy.h"

#include <stdlib.h>

static bool read_items(const struct npy *npy)
{
    char *items = malloc(npy->count * npy->item_bytes), *string = malloc(npy->item_bytes + 1);
    REQUIRE(items && string);
    bool ok = npy_read(npy, items);
    for (size_t i = 0; ok && (npy->kind == 'S' || npy->kind == 'U') && i < npy->count; i++)
        ok = npy_string(npy, items + i * npy->item_bytes, string);
    free(items);
    free(string);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    write_file("input.npy", data, size);
    struct npy npy;
    bool ok = npy_open(&npy, "input.npy") && read_items(&npy);
    REQUIRE(take_message() != ok);
    npy_close(&npy);
    return 0;
}
