#include "cli/options/bench_subjects.h"

#include "cli/cli.h"
#include "cli/options/home.h"
#include "cli/shell_words.h"

#include "text/typed.h"

#include <fnmatch.h>
#include <limits.h>
#include <paths.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_file(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

bool cli_file_starts_with(const char *path, const char *mark)
{
    char start[4];
    FILE *file = is_file(path) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    bool is_read = fread(start, sizeof start, 1, file) == 1;
    fclose(file);
    return is_read && memcmp(start, mark, strlen(mark)) == 0;
}

/* By its contents, since on some file systems every file is executable. */
static bool holds_program(const char *path)
{
    return cli_file_starts_with(path, "#!") || cli_file_starts_with(path, "\177ELF");
}

static bool starts_with_program(const char *text)
{
    char path[PATH_MAX];
    int length = (int)strcspn(text, CLI_BLANKS);
    snprintf(path, sizeof path, "%.*s", length, text);
    if (holds_program(path))
        return true;
    const char *folders = getenv("PATH");
    for (folders = folders ? folders : _PATH_DEFPATH; *folders; folders += *folders == ':') {
        int folder_length = (int)strcspn(folders, ":");
        snprintf(path, sizeof path, "%.*s/%.*s", folder_length, folders, length, text);
        if (is_file(path) && access(path, X_OK) == 0)
            return true;
        folders += folder_length;
    }
    return false;
}

static bool is_command(const char *word)
{
    if (is_file(word))
        return holds_program(word);
    const char *ending = strrchr(word, '.');
    bool ends_as_model = ending && lw_is_word(ending, ".onnx .ort .gguf .xml");
    return starts_with_program(word) ||
           (!ends_as_model && strpbrk(word, CLI_BLANKS "{") && access(word, F_OK) != 0);
}

/* "bash" or "/bin/zsh -f", but not "bash script.sh". */
static bool names_shell(const char *word)
{
    static const char *const names[] = {"none", "default", "sh",   "ash",  "bash", "csh", "dash",
                                        "fish", "ksh",     "mksh", "pwsh", "tcsh", "zsh"};
    const char *end = word + strcspn(word, CLI_BLANKS), *name = end;
    while (name > word && name[-1] != '/')
        name--;
    const char *next = end + strspn(end, CLI_BLANKS);
    if (*next && (*next != '-' || strncmp(next, "-c ", 3) == 0))
        return false;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strlen(names[i]) == (size_t)(end - name) &&
            strncmp(name, names[i], strlen(names[i])) == 0)
            return true;
    return false;
}

static bool refuse_mixture(int count, char **words, const char *stray)
{
    if (!is_command(*words) || strpbrk(*words, CLI_BLANKS))
        return CLI_REFUSE("'%s' is not a command, as others are: models need a bench of "
                          "their own",
                          stray);
    char *command = cli_shell_join(words, count);
    cli_fail("'%s' is not a command. If these words are one, run: lapwing bench -- %s", stray,
             command ? command : "COMMAND");
    free(command);
    return false;
}

static bool take_command_of(struct cli_bench_options *options, int count, char **words)
{
    options->commands = true;
    char *command = cli_shell_join(words, count);
    return cli_texts_adopt(&options->made, command) && cli_texts_add(&options->subjects, command);
}

/* Where "00002" starts in "big-00002-of-00003.gguf", or null. */
static const char *part_number(const char *path)
{
    size_t length = strlen(path), ending = strlen("-00002-of-00003.gguf");
    if (length < ending || fnmatch("-[0-9]*-of-[0-9]*.gguf", path + length - ending, 0) != 0)
        return NULL;
    return path + length - ending + 1;
}

/* A shell's pattern names every part of a split model, and its first part stands for them all. */
static bool is_later_part(const char *word, int count, char **words)
{
    const char *number = part_number(word);
    char first[PATH_MAX];
    if (!number || snprintf(first, sizeof first, "%.*s00001%s", (int)(number - word), word,
                            number + strlen("00001")) >= PATH_MAX)
        return false;
    for (int i = 0; strcmp(word, first) != 0 && i < count; i++)
        if (strcmp(words[i], first) == 0)
            return true;
    return false;
}

static bool take_each(struct cli_bench_options *options, int count, char **words)
{
    const char *stray = NULL;
    for (int i = 0; i < count; i++) {
        if (is_later_part(words[i], count, words))
            continue;
        if (is_command(words[i]))
            options->commands = true;
        else if (!stray)
            stray = words[i];
        if (!(holds_program(words[i]) ? take_command_of(options, 1, &words[i])
                                      : cli_texts_add(&options->subjects, words[i])))
            return false;
    }
    options->model = options->commands ? NULL : stray;
    return !options->commands || !stray || refuse_mixture(count, words, stray);
}

static bool take_words(struct cli_bench_options *options, int count, char **words,
                       bool after_dashes)
{
    if (options->commands)
        return count == 0 || CLI_REFUSE("'%s' is outside any command: quote each whole, as "
                                        "in --command 'ls -l'. Models need a bench of their own",
                                        *words);
    if (count == 0)
        return CLI_REFUSE("name a model or a command, as in 'lapwing bench "
                          "model.onnx' or 'lapwing bench --command ./program'");
    if (after_dashes && is_command(*words) && (!strpbrk(*words, CLI_BLANKS) || is_file(*words)))
        return take_command_of(options, count, words);
    return take_each(options, count, words);
}

bool cli_subjects_take(struct cli_bench_options *options, int count, char **words,
                       const char *after_shell, bool after_dashes)
{
    char **left = malloc(((size_t)count + 1) * sizeof *left);
    if (!left)
        return CLI_REFUSE("out of memory");
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (words[i] == after_shell && (options->commands || names_shell(after_shell)))
            options->shell = after_shell;
        else
            left[kept++] = (char *)cli_expand_home(words[i]);
    }
    bool taken = take_words(options, kept, left, after_dashes);
    free(left);
    return taken;
}
