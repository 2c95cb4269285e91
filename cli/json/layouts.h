/* Spares yajl the items of a list that are laid out like an earlier one.
 *
 * An item's layout is its text without the strings and numbers that are its values. Once yajl has
 * accepted a layout, text that differs only in those values is valid too, and makes the same calls.
 * Only the plainest values are matched: any other item is left to yajl. */
#ifndef LW_CLI_JSON_LAYOUTS_H
#define LW_CLI_JSON_LAYOUTS_H

#include <yajl/yajl_parse.h>

/* `text` starts just after an item. Makes yajl's calls for the objects that follow it in the list,
 * until a fault, a call that returns 0 or anything else. Returns where the last whole one ends.
 * Numbers go to `yajl_number`, and every other callback must be set too. */
size_t json_parse_objects(const char *text, size_t size, const yajl_callbacks *callbacks,
                          void *context);

#endif
