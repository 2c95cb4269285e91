/* The tidying of a function's name. An input is what libiberty is made to print. */
#include "harness.h"

#include "cli/memory.h"
#include "cli/stacks/unwinder/symbols/demangle.h"

#include <string.h>

static void require_no_longer(char *result, const char *name)
{
    REQUIRE(strlen(result) <= strlen(name));
    free(result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = memory_need(strndup((const char *)data, size));
    require_no_longer(symbol_shorten(text), text);
    char *symbol = memory_format("_Z%zuf%s", strlen(text) + 1, text);
    require_no_longer(symbol_demangle(symbol), symbol);
    free(symbol);
    free(text);
    return 0;
}
