/* The text of a language model's prompt. */
#include "harness.h"

#include "llama/prompt_file.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int is_cut = 0; is_cut <= 1; is_cut++) {
        struct text why = {0};
        char *text = prompt_file_decode((const char *)data, size, is_cut, &why);
        REQUIRE(!text == (why.length > 0));
        REQUIRE(!text || (*text && is_utf8(text) && !strchr(text, '\r')));
        free(text);
    }
    return 0;
}
