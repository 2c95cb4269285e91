/* The text of --prompt-file, the same however an editor saved it. */
#ifndef LW_LLAMA_PROMPT_FILE_H
#define LW_LLAMA_PROMPT_FILE_H

#include "worker/text.h"

/* Gives UTF-8 for the caller to free, with no byte order mark, "\n" between lines and none at the
 * end. `bytes` are UTF-8, or UTF-16 with its mark. If `is_cut`, they may end within a character.
 * Null on failure, with the end of a sentence about the file in `why`. */
char *prompt_file_decode(const char *bytes, size_t size, bool is_cut, struct text *why);

/* The same for a file's first `most_bytes`. It fails the worker if it gives null. */
char *prompt_file_read(const char *path, size_t most_bytes, bool *is_cut);

#endif
