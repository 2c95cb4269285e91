/* The file that ONNX Runtime's profiler writes. */
#include "harness.h"

#include "onnxruntime/profile_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *stream = fmemopen((void *)data, size, "r");
    struct operator_events events = {0};
    REQUIRE(stream && profile_file_read(&events, stream));
    operator_events_sort(&events);
    for (size_t i = 0; i < events.count; i++) {
        const struct operator_event *event = &events.items[i];
        REQUIRE(!event->node == !event->type && (i == 0 || event[-1].start_ns <= event->start_ns));
        REQUIRE(event->start_ns >= 0 && event->length_ns >= 0);
        REQUIRE(event->length_ns <= INT64_MAX / 2 - event->start_ns);
    }
    operator_events_free(&events);
    fclose(stream);
    return 0;
}
