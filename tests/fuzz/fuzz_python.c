/* The input is a Python process's memory, after a byte that chooses its version. It is also a table
 * of lines. */
#include "harness.h"

#include "adapters/stacks/capture/python_frames.h"
#include "cli/stacks/unwinder/python_lines.h"

#include <stdlib.h>
#include <string.h>

/* tests/fuzz/seeds.py lays out its processes by these. */
enum {
    RUNTIME = 8,
    CODE_TYPE = 0x7770,
    PTHREAD = 0x7771
};

enum {
    MOST_FRAMES = 4,
    ROOM = 4096,
    MOST_READS = 100000
};

struct input {
    struct target_memory memory;
    const uint8_t *data;
    size_t size, reads;
};

static bool read_input(struct target_memory *memory, uint64_t address, void *to, size_t bytes)
{
    struct input *input = (struct input *)memory;
    REQUIRE(input->reads++ < MOST_READS);
    if (address > input->size || bytes > input->size - address)
        return false;
    memcpy(to, input->data + address, bytes);
    return true;
}

static void read_code(struct input *input, const struct python_runtime *runtime,
                      const struct python_frame *frame)
{
    struct python_code *code = malloc(sizeof *code + ROOM);
    REQUIRE(code);
    if (python_read_code(&input->memory, runtime, frame->code, code, ROOM)) {
        const uint8_t *names = (const uint8_t *)(code + 1);
        size_t name_bytes = (size_t)code->name_bytes + code->file_bytes;
        REQUIRE(name_bytes + code->table_bytes <= ROOM);
        char *text = strndup((const char *)names, name_bytes);
        REQUIRE(text && strlen(text) == name_bytes && is_utf8(text));
        free(text);
        python_line(runtime->minor, names + name_bytes, code->table_bytes, code->first_line,
                    frame->offset);
    }
    free(code);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const struct python_runtime runtime = {
        .minor = *data % 16, .state = RUNTIME, .code_type = CODE_TYPE};
    REQUIRE(python_line(runtime.minor, data + 1, size - 1, 1, UINT32_MAX) > 0);

    struct input input = {{read_input}, data, size, 0};
    uint64_t state = python_find_thread(&input.memory, &runtime, PTHREAD, 0);
    REQUIRE(python_find_thread(&input.memory, &runtime, PTHREAD, state) == state);
    struct python_frame frames[MOST_FRAMES];
    bool is_cut;
    size_t count = python_read_frames(&input.memory, &runtime, state, frames, MOST_FRAMES, &is_cut);
    REQUIRE(count <= MOST_FRAMES);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(frames[i].code_id != 0 && (i == 0 || frames[i].anchor >= frames[i - 1].anchor));
        read_code(&input, &runtime, &frames[i]);
    }
    return 0;
}
