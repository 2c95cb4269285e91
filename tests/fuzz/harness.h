/* What the libFuzzer targets share. Each may write files in its working folder. */
#ifndef LW_TESTS_FUZZ_HARNESS_H
#define LW_TESTS_FUZZ_HARNESS_H

#include "cli/commands/commands.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* Makes a broken promise a finding. */
#define REQUIRE(condition) ((condition) ? (void)0 : report_broken(#condition, __FILE__, __LINE__))
_Noreturn void report_broken(const char *promise, const char *file, int line);

/* For a mutator: the same seed gives the same choices. */
void seed_choices(unsigned seed);
size_t choose_below(size_t bound);

void write_file(const char *path, const void *data, size_t size);

bool is_utf8(const char *text);

/* The parts of `data` between separators, up to a null. Each is an allocation of its own, so that
 * ASan sees a read past its end. */
char **split_words(const void *data, size_t size, char separator, int *count);
void free_words(char **words);

/* Runs a subcommand, given as words with one space between them. It must write well-formed
 * output, or an error that names an input. So a flag that it no longer takes is a finding too. */
void run_command(const struct cli_subcommand *subcommand, const char *line);

/* Whether the product has printed a message since the last call. */
bool take_message(void);

#endif
