/* The values of --input INPUT=VALUES. Their length picks the input's type. */
#include "harness.h"

#include "worker/given/typed_values.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    REQUIRE(text);
    const struct element *wanted = element_of_onnx(size % 27);
    struct tensor_list tensors = {0};
    if (!typed_values_parse(text, &tensors) && wanted) {
        size_t count;
        REQUIRE(tensor_count(&tensors.items->shape, text, &count) && count == tensors.items->count);
        bool ok = tensor_convert(tensors.items, wanted, "x", "--input");
        REQUIRE(take_message() != ok);
    }
    tensor_list_free(&tensors);
    free(text);
    return 0;
}
