/* A model's input, as a NumPy file. Its length picks the input's type. */
#include "harness.h"

#include "worker/given/npy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct element *wanted = element_of_onnx(size % 27);
    wanted = wanted ? wanted : element_named("float32");
    write_file("input.npy", data, size);
    FILE *stream = fopen("input.npy", "rbe");
    struct tensor_list tensors = {0};
    struct tensor *tensor = tensor_list_add(&tensors, "input.npy");
    REQUIRE(stream && tensor);
    struct npy npy;
    bool ok = npy_open(&npy, stream, "input.npy", size) && npy_load(&npy, wanted, tensor) &&
              tensor_convert(tensor, wanted, "x", "input.npy");
    REQUIRE(take_message() != ok);
    tensor_list_free(&tensors);
    fclose(stream);
    return 0;
}
