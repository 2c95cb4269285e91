/* For the mutators of JSON reports. */
#ifndef LW_TESTS_FUZZ_JSON_CHANGES_H
#define LW_TESTS_FUZZ_JSON_CHANGES_H

#include <jansson.h>

/* Replaces, repeats or removes a few values, at any depth. */
void change_values(json_t *report);

#endif
