/* For the mutators of JSON reports. */
#ifndef LW_TESTS_FUZZ_JSON_CHANGES_H
#define LW_TESTS_FUZZ_JSON_CHANGES_H

#include <stddef.h>
#include <stdint.h>

/* Replaces, repeats or removes a few values, at any depth, and writes the text to `into`, which may
 * overlap it. Returns its size, or 0 if the text is not JSON or does not fit. */
size_t change_values(const uint8_t *text, size_t size, uint8_t *into, size_t room);

#endif
