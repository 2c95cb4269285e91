#include "harness.h"

#include "cli/cli.h"
#include "worker/status.h"

#include "base/hash.h"

#include <fcntl.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wchar.h>
#include <yajl/yajl_tree.h>

static uint64_t choices;
static locale_t utf8;

/* libFuzzer and the sanitizers keep the real standard error. */
int LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    (void)argc;
    (void)argv;
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    stderr = fdopen(memfd_create("messages", 0), "w");
    REQUIRE(utf8 && stderr && dup2(memfd_create("output", 0), STDOUT_FILENO) >= 0);
    return 0;
}

void report_broken(const char *promise, const char *file, int line)
{
    dprintf(STDERR_FILENO, "%s:%d: broken promise: %s\n", file, line, promise);
    abort();
}

void seed_choices(unsigned seed)
{
    choices = (uint64_t)seed << 32;
}

size_t choose_below(size_t bound)
{
    return lw_hash_mix(++choices) % bound;
}

void write_file(const char *path, const void *data, size_t size)
{
    int file = open(path, O_WRONLY | O_CREAT, 0600); /* O_TRUNC would make ext4 flush it. */
    REQUIRE(write(file, data, size) == (ssize_t)size && ftruncate(file, (off_t)size) == 0);
    close(file);
}

char **split_words(const void *data, size_t size, char separator, int *count)
{
    char **words = calloc(size + 2, sizeof *words);
    REQUIRE(words);
    *count = 0;
    for (size_t start = 0, end = 0; end <= size; end++) {
        if (end < size && ((const char *)data)[end] != separator)
            continue;
        words[(*count)++] = strndup((const char *)data + start, end - start);
        start = end + 1;
    }
    return words;
}

void free_words(char **words)
{
    for (char **word = words; *word; word++)
        free(*word);
    free(words);
}

/* What was written to a descriptor, with a NUL after it. It is then emptied. */
static char *take_written(int file, size_t *size)
{
    *size = (size_t)lseek(file, 0, SEEK_CUR);
    char *text = calloc(*size + 1, 1);
    REQUIRE(text && pread(file, text, *size, 0) == (ssize_t)*size);
    lseek(file, 0, SEEK_SET);
    return text;
}

bool is_utf8(const char *text)
{
    locale_t before = uselocale(utf8);
    bool valid = mbstowcs(NULL, text, 0) != (size_t)-1;
    uselocale(before);
    return valid;
}

static bool repeats_a_key(yajl_val value)
{
    for (size_t i = 0; YAJL_IS_ARRAY(value) && i < value->u.array.len; i++)
        if (repeats_a_key(value->u.array.values[i]))
            return true;
    for (size_t i = 0; YAJL_IS_OBJECT(value) && i < value->u.object.len; i++) {
        const char *path[] = {value->u.object.keys[i], NULL};
        yajl_val member = value->u.object.values[i];
        if (yajl_tree_get(value, path, yajl_t_any) != member || repeats_a_key(member))
            return true;
    }
    return false;
}

static bool is_json(const char *text)
{
    yajl_val value = yajl_tree_parse(text, NULL, 0);
    bool is_sound = value && is_utf8(text) && !repeats_a_key(value);
    yajl_tree_free(value);
    return is_sound;
}

static bool is_safe_on_a_terminal(const char *text)
{
    return is_utf8(text) && !strpbrk(text, "\a\b\r\033");
}

static char *take_message_text(void)
{
    size_t size;
    fflush(stderr);
    char *message = take_written(fileno(stderr), &size);
    REQUIRE(is_safe_on_a_terminal(message));
    return message;
}

bool take_message(void)
{
    char *message = take_message_text();
    bool exists = *message;
    free(message);
    return exists;
}

static void check_output(const char *line, const char *output, size_t size)
{
    if (strstr(line, "perfetto") || strstr(line, "pprof"))
        return;
    REQUIRE(strlen(output) == size);
    if (strstr(line, "json") || strstr(line, "chrome") || strstr(line, "gbench"))
        REQUIRE(is_json(output));
    else if (strstr(line, "csv") || strstr(line, "prometheus"))
        REQUIRE(is_utf8(output));
    else
        REQUIRE(is_safe_on_a_terminal(output));
}

void run_command(const struct cli_subcommand *subcommand, const char *line)
{
    int count;
    char **words = split_words(line, strlen(line), ' ', &count);
    /* Taken now, since getopt reorders the words. */
    const char *inputs[] = {words[1], words[subcommand == &cli_compare && count > 2 ? 2 : 1]};
    REQUIRE(inputs[0] && inputs[1]);
    int status = subcommand->run(count, words);
    size_t size;
    char *output = take_written(STDOUT_FILENO, &size);
    char *message = take_message_text();
    if (status != CLI_ERROR || strstr(message, "lapwing: not judged: ") == message)
        check_output(line, output, size);
    else if (size || !(strstr(message, inputs[0]) || strstr(message, inputs[1])))
        report_broken(*message ? message : "an error has a message", __FILE__, __LINE__);
    free(output);
    free(message);
    free_words(words);
}

/* The model worker's errors go to the command through shared memory. Here they go straight. */
void status_set_error(const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    cli_fail("%s", message);
}
