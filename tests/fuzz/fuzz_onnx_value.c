/* A model's input, as one of ONNX's .pb files, for each kind of input. */
#include "harness.h"

#include "worker/given/onnx_value.h"

#include <stdlib.h>

static void load(const struct onnx_value *value, bool is_sequence, bool is_optional)
{
    struct tensor_list tensors = {0};
    bool ok = onnx_value_load(value, is_sequence, is_optional, &tensors);
    REQUIRE(take_message() != ok);
    REQUIRE(!ok || is_sequence || tensors.count == 1);
    REQUIRE(!ok || !is_sequence || !onnx_value_is_absent(value, true) || tensors.count == 0);
    for (size_t i = 0; ok && i < tensors.count; i++)
        tensor_hash(&tensors.items[i], is_optional, 0);
    tensor_list_free(&tensors);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    write_file("input.pb", data, size);
    FILE *stream = fopen("input.pb", "rbe");
    REQUIRE(stream);
    struct onnx_value value;
    bool ok = onnx_value_open(&value, stream, "input.pb");
    REQUIRE(take_message() != ok);
    /* Without room to spare, ASan sees a read past the end. */
    value.bytes = realloc(value.bytes, size ? size : 1);
    REQUIRE(value.bytes && onnx_value_name(&value).size <= size);
    for (unsigned kind = 0; ok && kind < 4; kind++)
        load(&value, kind & 1, kind & 2);
    free(value.bytes);
    fclose(stream);
    return 0;
}
