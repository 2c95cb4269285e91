/* The search for secrets. An input is a text, in which a NUL ends an argument. */
#include "harness.h"

#include "text/secrets.h"

#include <stdlib.h>
#include <string.h>

#define PLANTED "\xff\xfe\xfd\xfc"

static void hide_both_ways(const char *data, size_t size)
{
    char *copy = lw_without_secrets(data, size, NULL), *in_place = calloc(size + 1, 1);
    memcpy(in_place, data, size);
    lw_hide_secrets(in_place, size);
    if (!memchr(data, '\0', size)) {
        bool is_unchanged = strlen(copy) == size && memcmp(copy, data, size) == 0;
        REQUIRE(is_unchanged != lw_has_secret(data, size, NULL));
        REQUIRE(strlen(in_place) <= strlen(copy));
    }
    free(in_place);
    free(copy);
}

/* No text before a secret may keep it from being found. */
static void plant_after(const char *data, size_t size)
{
    static const char option[] = " --token=" PLANTED;
    char *text = malloc(size + sizeof option);
    memcpy(text, data, size);
    memcpy(text + size, option, sizeof option);
    lw_hide_secrets(text, size + strlen(option));
    REQUIRE(!strstr(text, PLANTED) || memchr(data, *PLANTED, size));
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hide_both_ways((const char *)data, size);
    plant_after((const char *)data, size);
    return 0;
}
