#include "adapters/stacks/capture/python_layouts.h"

#include "adapters/stacks/capture/python_frames.h"

/* clang-format off */
static const struct python_layout LAYOUTS[PYTHON_NEWEST_MINOR - PYTHON_OLDEST_MINOR + 1] = {
    { /* 3.10 */
        .lists = {.interpreters = 32, .interpreter_next = 0, .interpreter_threads = 8},
        .thread = {.bytes = 184, .id = 176, .frame = 24, .cframe = 48, .root_cframe = 264},
        .cframe = {.bytes = 16, .previous = 8},
        .frame = {.bytes = 100, .code = 32, .previous = 24, .instruction = 96},
        .code = {.bytes = 128, .name = 112, .file = 104, .table = 120, .first_line = 40},
        .text = {.ascii_data = 48, .compact_data = 72},
    },
    { /* 3.11 */
        .lists = {.interpreters = 40, .interpreter_next = 0, .interpreter_threads = 16},
        .thread = {.bytes = 160, .id = 152, .cframe = 56, .root_cframe = 336},
        .cframe = {.bytes = 24, .frame = 8, .previous = 16},
        .frame = {.bytes = 70, .code = 32, .previous = 48, .instruction = 56, .owner = 69},
        .code = {.bytes = 172, .name = 128, .file = 112, .table = 136, .first_line = 72,
                 .first_traceable = 168, .instructions = 184},
        .text = {.ascii_data = 48, .compact_data = 72},
    },
    { /* 3.12 */
        .lists = {.interpreters = 40, .interpreter_next = 0, .interpreter_threads = 72},
        .thread = {.bytes = 144, .id = 136, .cframe = 56},
        .cframe = {.bytes = 16, .frame = 0, .previous = 8},
        .frame = {.bytes = 71, .code = 0, .previous = 8, .instruction = 56, .owner = 70},
        .code = {.bytes = 180, .name = 128, .file = 112, .table = 136, .first_line = 68,
                 .version = 92, .first_traceable = 176, .instructions = 192},
        .text = {.ascii_data = 40, .compact_data = 56},
    },
    { /* 3.13 */
        .thread = {.bytes = 160, .id = 152, .frame = 72},
        .frame = {.bytes = 71, .code = 0, .previous = 8, .instruction = 56, .owner = 70},
        .code = {.bytes = 188, .name = 128, .file = 112, .table = 136, .first_line = 68,
                 .version = 92, .first_traceable = 184, .instructions = 200},
        .text = {.ascii_data = 40, .compact_data = 56},
    },
    { /* 3.14 */
        .thread = {.bytes = 160, .id = 152, .frame = 72},
        .frame = {.bytes = 75, .code = 0, .previous = 8, .instruction = 56, .owner = 74},
        .code = {.bytes = 196, .name = 128, .file = 112, .table = 136, .first_line = 68,
                 .version = 92, .first_traceable = 192, .instructions = 208},
        .text = {.ascii_data = 40, .compact_data = 56},
    },
};
/* clang-format on */

const struct python_layout *python_layout(uint32_t minor)
{
    if (minor < PYTHON_OLDEST_MINOR || minor > PYTHON_NEWEST_MINOR)
        return NULL;
    return &LAYOUTS[minor - PYTHON_OLDEST_MINOR];
}
