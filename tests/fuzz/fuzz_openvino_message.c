/* An error message of OpenVINO's, which may quote any name in a model. */
#include "harness.h"

#include "openvino/message.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *message = strndup(size ? (const char *)data : "", size);
    REQUIRE(message);
    struct text line = message_shorten(message);
    REQUIRE(*line.bytes && !strchr(line.bytes, '\n'));
    free(message);
    return 0;
}
