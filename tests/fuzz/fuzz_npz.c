/* A model's inputs, as an archive of NumPy's. */
#include "harness.h"

#include "worker/given/npz.h"

#include <fcntl.h>
#include <unistd.h>

static bool load(void *tensors, const struct npy *npy)
{
    struct tensor *tensor = tensor_list_add(tensors, npy->path);
    return tensor && npy_load(npy, element_named("bfloat16"), tensor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    write_file("input.npz", data, size);
    int file = open("input.npz", O_RDONLY | O_CLOEXEC);
    REQUIRE(file >= 0);
    struct npz npz;
    struct tensor_list tensors = {0};
    bool ok = npz_open(&npz, file, "input.npz");
    for (size_t i = 0; ok && i < npz.count; i++)
        ok = npz_read(&npz, &npz.arrays[i], load, &tensors);
    REQUIRE(take_message() != ok);
    tensor_list_free(&tensors);
    npz_free(&npz);
    close(file);
    return 0;
}
