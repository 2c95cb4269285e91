#include "cli/top/terminal.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

/* The alternate screen, with no cursor and no wrapping. */
#define TAKE_SCREEN "\033[?1049h\033[?25l\033[?7l"
#define RETURN_SCREEN "\033[0m\033[?7h\033[?25h\033[?1049l"

static struct termios usual;
static volatile sig_atomic_t is_taken, wants_stop, was_continued;
static sigset_t waiting_mask;

static void send_text(const char *text)
{
    ssize_t ignored = write(STDOUT_FILENO, text, strlen(text));
    (void)ignored;
}

static void take(void)
{
    tcdrain(STDIN_FILENO); /* In the background this stops, until the shell's modes are gone. */
    if (!is_taken)
        tcgetattr(STDIN_FILENO, &usual);
    struct termios raw = usual;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    is_taken = true;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    send_text(TAKE_SCREEN);
}

void top_terminal_leave(void)
{
    if (!is_taken)
        return;
    send_text(RETURN_SCREEN);
    tcsetattr(STDIN_FILENO, TCSANOW, &usual);
    is_taken = false;
}

static void leave_and_die(int number)
{
    top_terminal_leave();
    signal(number, SIG_DFL);
    raise(number);
}

static void note_signal(int number)
{
    wants_stop |= number == SIGTSTP;
    was_continued |= number == SIGCONT;
}

static void handle(int number, void (*handler)(int))
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL);
}

bool top_terminal_is_usable(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

void top_terminal_enter(void)
{
    static const int fatal[] = {SIGHUP,  SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2,
                                SIGALRM, SIGBUS, SIGSEGV, SIGABRT, SIGXCPU};
    static const int awaited[] = {SIGWINCH, SIGTSTP, SIGCONT};
    sigset_t held; /* They arrive only during the wait, so none is missed just before it. */
    sigemptyset(&held);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        handle(fatal[i], leave_and_die);
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++) {
        handle(awaited[i], note_signal);
        sigaddset(&held, awaited[i]);
    }
    sigprocmask(SIG_BLOCK, &held, &waiting_mask);
    take();
}

void top_terminal_size(int *width, size_t *height)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    *width = size.ws_col ? size.ws_col : 80;
    *height = size.ws_row ? size.ws_row : 24;
}

static const char *show_line(size_t row, const char *text)
{
    size_t length = strcspn(text, "\n");
    printf("\033[%zuH\033[K%.*s", row, (int)length, text);
    return text + length + (text[length] == '\n');
}

void top_terminal_show(const char *lines, const char *last_line, size_t height)
{
    for (size_t row = 1; row <= height; row++)
        lines = show_line(row, row == height && row > 1 ? last_line : lines);
    fflush(stdout);
}

static void stop(void)
{
    top_terminal_leave();
    sigset_t held;
    handle(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    sigprocmask(SIG_SETMASK, &waiting_mask, &held); /* It stops here. */
    sigprocmask(SIG_SETMASK, &held, NULL);
    handle(SIGTSTP, note_signal);
}

ssize_t top_terminal_read(char *keys, size_t size, int64_t wait_ns)
{
    const int64_t second = 1000000000;
    struct timespec wait = {0};
    if (wait_ns > 0)
        wait = (struct timespec){wait_ns / second, wait_ns % second};
    int ready = ppoll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, &wait, &waiting_mask);
    if (wants_stop)
        stop();
    if (wants_stop || was_continued)
        take();
    wants_stop = was_continued = false;
    if (ready <= 0)
        return 0;
    ssize_t got = read(STDIN_FILENO, keys, size);
    return got > 0 ? got : got < 0 && (errno == EINTR || errno == EAGAIN) ? 0 : -1;
}
