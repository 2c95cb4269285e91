/* The descriptors that this opens last as long as the command does. */
#include "cli/bench/command/streams.h"

#include "cli/bench/plan.h"
#include "cli/cli.h"
#include "cli/options/home.h"

#include "text/typed.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MOST_KEPT_BYTES (1 << 30)

enum {
    FIRST_BYTE_MS = 1000,
    FINISH_MS = 50,
    BUFFER_BYTES = 8192 /* The fork server inherits it, and must stay small. */
};

static bool is_word(const char *text, const char *word)
{
    return text && lw_is_word(text, word);
}

static bool cannot_read(const char *name, int error)
{
    cli_fail("cannot read %s: %s", name, strerror(error));
    return false;
}

/* Returns 0 or an errno. */
static int copy_all(int from, int to)
{
    char buffer[BUFFER_BYTES];
    for (size_t total = 0; total <= MOST_KEPT_BYTES;) {
        poll(&(struct pollfd){from, POLLIN, 0}, 1, -1);
        ssize_t length = read(from, buffer, sizeof buffer);
        if (length == 0)
            return 0;
        if (length < 0 && (errno == EAGAIN || errno == EINTR))
            continue;
        errno = length < 0 ? errno : ENOMEM;
        if (length < 0 || write(to, buffer, (size_t)length) != length)
            return errno;
        total += (size_t)length;
    }
    return EFBIG;
}

/* The copy is sealed, so that no run can change the next one's input. */
static bool keep(int from, const char *name, struct cli_stream *input)
{
    cli_progress_show("Reading the input");
    int kept = memfd_create("lapwing-input", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    int error = kept < 0 ? errno : copy_all(from, kept);
    cli_progress_erase();
    if (error == EFBIG)
        cli_fail("%s has over 1 GiB, which is too much to keep for each run: save it in a file, "
                 "and give that to --input",
                 name);
    else if (error)
        cannot_read(name, error);
    else
        fcntl(kept, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK);
    *input = (struct cli_stream){.kind = CLI_STREAM_OPEN, .descriptor = kept, .from = 0};
    return !error;
}

/* A pipe whose writer has finished is copied without emptying it. It may well be a script, or the
 * list of a `while read` loop, which the shell is not done with. Returns the copy, or -1. */
static int copy_finished_pipe(void)
{
    int ends[2], size = fcntl(STDIN_FILENO, F_GETPIPE_SZ);
    if (size < 0 || pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    bool copied = fcntl(ends[1], F_SETPIPE_SZ, size) >= size &&
                  tee(STDIN_FILENO, ends[1], (size_t)size, SPLICE_F_NONBLOCK) >= 0;
    close(ends[1]);
    if (!copied)
        close(ends[0]);
    return copied ? ends[0] : -1;
}

/* CI systems and ssh leave a pipe open that never sends anything. The wait therefore counts from
 * when the pipe was made, and an old one costs none. A socket may have no such time. */
static int patience_ms(const struct stat *file)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t age_ms = ((int64_t)now.tv_sec - file->st_ctim.tv_sec) * 1000 +
                     (now.tv_nsec - file->st_ctim.tv_nsec) / 1000000;
    if (file->st_ctim.tv_sec == 0 || age_ms < 0)
        return FIRST_BYTE_MS;
    return age_ms < FIRST_BYTE_MS ? (int)(FIRST_BYTE_MS - age_ms) : 0;
}

/* A stage of a pipeline has the pipe as its standard output. A CI system or ssh that merely leaves
 * one open does not. Only the links are read, since a file behind one may be on a hung mount. */
static bool is_output_of_a_program(const struct stat *file)
{
    char ours[PATH_MAX], theirs[PATH_MAX];
    ssize_t length = readlink("/proc/self/fd/0", ours, sizeof ours);
    glob_t outputs;
    if (!S_ISFIFO(file->st_mode) || length < 0 ||
        glob("/proc/[0-9]*/fd/1", GLOB_NOSORT, NULL, &outputs) != 0)
        return false;
    bool found = false;
    for (size_t i = 0; i < outputs.gl_pathc && !found; i++)
        found = readlink(outputs.gl_pathv[i], theirs, sizeof theirs) == length &&
                memcmp(theirs, ours, (size_t)length) == 0;
    globfree(&outputs);
    return found;
}

/* Says what it does about a pipe that is still empty. */
static bool expects_input(const struct stat *file)
{
    struct pollfd source = {STDIN_FILENO, POLLIN, 0};
    if (poll(&source, 1, patience_ms(file)) != 0)
        return true;
    if (is_output_of_a_program(file)) {
        cli_fail("waiting for the program that feeds standard input: --input null does not wait");
        return true;
    }
    if (poll(&source, 1, 0) != 0) /* Its writer has only just ended. */
        return true;
    cli_fail("nothing came on standard input, so the commands get none: --input - waits for it, "
             "and --input null does not look");
    return false;
}

static bool keep_piped_input(const struct stat *file, bool is_asked_for, struct cli_stream *input)
{
    if (!is_asked_for && !expects_input(file))
        return true;
    /* Without events, this waits only for the writer to finish. */
    struct pollfd source = {STDIN_FILENO, 0, 0};
    int copy = poll(&source, 1, FINISH_MS) > 0 ? copy_finished_pipe() : -1;
    bool kept = keep(copy < 0 ? STDIN_FILENO : copy, "standard input", input);
    if (copy >= 0)
        close(copy);
    return kept;
}

static bool take_our_input(bool is_asked_for, struct cli_stream *input)
{
    struct stat file;
    bool is_terminal = isatty(STDIN_FILENO);
    if (fstat(STDIN_FILENO, &file) != 0 || (is_terminal && !is_asked_for) ||
        (fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY)
        return true;
    if (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode) || is_terminal)
        return keep_piped_input(&file, is_asked_for, input);
    *input = (struct cli_stream){.kind = CLI_STREAM_OPEN,
                                 .descriptor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0),
                                 .from = lseek(STDIN_FILENO, 0, SEEK_CUR)};
    return input->descriptor >= 0 || cannot_read("standard input", errno);
}

static bool is_our_input(const char *text)
{
    return !text || is_word(text, "-") || is_word(text, "/dev/stdin");
}

/* A file need not exist yet, since a step may make it. */
static bool choose_input(const char *text, struct cli_stream *input)
{
    *input = (struct cli_stream){.kind = CLI_STREAM_NULL};
    struct stat file;
    if (is_our_input(text))
        return take_our_input(text != NULL, input);
    if (is_word(text, "null") || !*text)
        return true;
    if (stat(text, &file) != 0 || !S_ISFIFO(file.st_mode)) {
        *input = (struct cli_stream){.kind = CLI_STREAM_FILE, .path = text};
        return true;
    }
    int pipe = open(text, O_RDONLY | O_CLOEXEC);
    if (pipe < 0)
        return cannot_read(text, errno);
    bool kept = keep(pipe, text, input);
    close(pipe);
    return kept;
}

static struct cli_stream choose_output(const char *text)
{
    if (!text || is_word(text, "pipe"))
        return (struct cli_stream){.kind = CLI_STREAM_PIPE};
    if (is_word(text, "null"))
        return (struct cli_stream){.kind = CLI_STREAM_NULL};
    if (is_word(text, "inherit") || is_word(text, "-") || is_word(text, "/dev/stdout"))
        return (struct cli_stream){.kind = CLI_STREAM_OPEN,
                                   .descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0),
                                   .from = -1};
    return (struct cli_stream){.kind = CLI_STREAM_FILE, .path = text};
}

static bool look_up(const struct cli_stream *stream, struct stat *file)
{
    return stream->kind == CLI_STREAM_FILE
               ? stat(stream->path, file) == 0
               : stream->kind == CLI_STREAM_OPEN && fstat(stream->descriptor, file) == 0;
}

static bool spares_inputs(const struct cli_stream *output, const struct cli_streams *streams,
                          size_t count)
{
    struct stat written, read;
    if (output->kind != CLI_STREAM_FILE || !look_up(output, &written) || !S_ISREG(written.st_mode))
        return true;
    for (size_t i = 0; i < count; i++)
        if (look_up(&streams[i].input, &read) && read.st_dev == written.st_dev &&
            read.st_ino == written.st_ino) {
            cli_fail("--stdout would empty %s, which is also an input", output->path);
            return false;
        }
    return true;
}

static bool are_same_input(const char *first, const char *second)
{
    return is_our_input(first) ? is_our_input(second) : second && strcmp(second, first) == 0;
}

bool cli_streams_choose(const struct cli_candidate *candidates, size_t count,
                        struct cli_streams *streams)
{
    cli_fork_server_fill_standard_streams();
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (!are_same_input(candidates[first].input, candidates[i].input))
            first++;
        if (first < i)
            streams[i].input = streams[first].input;
        else if (!choose_input(cli_expand_home(candidates[i].input), &streams[i].input))
            return false;
        streams[i].output = choose_output(cli_expand_home(candidates[i].output));
    }
    for (size_t i = 0; i < count; i++)
        if (!spares_inputs(&streams[i].output, streams, count))
            return false;
    return true;
}
