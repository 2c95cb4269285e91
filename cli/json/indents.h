/* yajl takes nearly as long over a space as over a token, and PyTorch indents every line. No string
 * can hold a line break, so the spaces after one change neither the meaning nor the validity. */
#ifndef LW_CLI_JSON_INDENTS_H
#define LW_CLI_JSON_INDENTS_H

#include <stddef.h>

/* Copies the text without the spaces that follow its line breaks. Returns the copy's size. */
size_t json_unindent(char *copy, const char *text, size_t size);

/* Where, in the text, the last bytes of such a copy begin. */
size_t json_offset_before_tail(const char *text, size_t size, const char *tail, size_t tail_size);

#endif
