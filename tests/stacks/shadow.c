/* Usage: shadow MILLISECONDS
 * Runs and waits at the ends of some routes through functions that are hard to unwind. It keeps a
 * stack of their names, and prints each route. Earlier routes leave return addresses in the
 * frames of later ones, for a search of the stack to trip over. */
#include "truth.h"

#include <alloca.h>
#include <signal.h>
#include <string.h>

enum {
    ROUTES = 24,
    KINDS = 7,
    MOST_NAMES = 64
};

static const char *volatile names[MOST_NAMES];
static volatile unsigned depth, steps_left, choices;
static volatile enum {
    PRINTS,
    RUNS,
    WAITS
} at_end;

#define ENTER(name) (names[depth++] = (name))
#define LEAVE() (depth--)
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

/* Like a matrix library's kernel, it has no unwind tables, and uses rbp for data. */
void bare_kernel(long turns);
__asm__(".pushsection .text\n"
        ".type bare_kernel, @function\n"
        "bare_kernel:\n"
        "    push %rbp\n    push %rbx\n    push %r12\n    sub $200, %rsp\n"
        "    mov %rdi, %rbp\n"
        "1:  imul %rbp, %rbx\n    add %rbx, %r12\n    dec %rbp\n    jnz 1b\n"
        "    add $200, %rsp\n    pop %r12\n    pop %rbx\n    pop %rbp\n    ret\n"
        ".size bare_kernel, . - bare_kernel\n"
        ".popsection");

static void print_route(const char *last)
{
    for (unsigned i = 0; i < depth; i++)
        printf("%s;", names[i]);
    puts(last);
}

APART static void finish(void)
{
    ENTER(__func__);
    if (at_end == PRINTS) {
        print_route("bare_kernel");
    } else if (at_end == WAITS) {
        sleep_ns(10 * MS);
    } else {
        bare_kernel(300000);
        for (int i = 0; i < 500000; i++)
            KEEP(i);
    }
    LEAVE();
}

/* As a matrix library's driver does, it aligns its stack and calls the kernel through a table. */
APART static void finish_aligned(void)
{
    static void (*const volatile kernel)(long) = bare_kernel;
    _Alignas(64) char stale[128];
    KEEP(stale);
    KEEP(alloca(choices % 100));
    ENTER(__func__);
    if (at_end == PRINTS)
        print_route("bare_kernel");
    else if (at_end == WAITS)
        sleep_ns(10 * MS);
    else
        kernel(300000);
    LEAVE();
}

static void plain(void), with_array(void), with_alloca(void), realigned(void), indirect(void),
    through_library(void), through_signal(void);

static unsigned choose(void)
{
    choices = choices * 1103515245 + 12345;
    return (choices >> 16) % KINDS;
}

#define GO_ON()                                     \
    switch (steps_left-- ? choose() : KINDS) {      \
    case 0:                                         \
        plain();                                    \
        break;                                      \
    case 1:                                         \
        with_array();                               \
        break;                                      \
    case 2:                                         \
        with_alloca();                              \
        break;                                      \
    case 3:                                         \
        realigned();                                \
        break;                                      \
    case 4:                                         \
        indirect();                                 \
        break;                                      \
    case 5:                                         \
        through_library();                          \
        break;                                      \
    case 6:                                         \
        through_signal();                           \
        break;                                      \
    default:                                        \
        choose() % 2 ? finish() : finish_aligned(); \
    }

APART static void plain(void)
{
    ENTER(__func__);
    GO_ON();
    LEAVE();
}

APART static void with_array(void)
{
    char stale[700];
    KEEP(stale);
    ENTER(__func__);
    GO_ON();
    LEAVE();
}

APART static void with_alloca(void)
{
    KEEP(alloca(100 + choices % 900));
    ENTER(__func__);
    GO_ON();
    LEAVE();
}

APART static void realigned(void)
{
    _Alignas(64) char stale[256];
    KEEP(stale);
    ENTER(__func__);
    GO_ON();
    LEAVE();
}

APART static void indirect(void)
{
    static void (*const volatile targets[])(void) = {plain, with_array, with_alloca};
    ENTER(__func__);
    targets[choose() % 3]();
    LEAVE();
}

APART static int compare(const void *a, const void *b)
{
    ENTER(__func__);
    GO_ON();
    LEAVE();
    return a == b;
}

APART static void through_library(void)
{
    int pair[2] = {0};
    ENTER(__func__);
    qsort(pair, 2, sizeof *pair, compare);
    LEAVE();
}

APART static void handler(int number)
{
    (void)number;
    ENTER(__func__);
    GO_ON();
    LEAVE();
}

APART static void through_signal(void)
{
    ENTER(__func__);
    raise(SIGUSR1);
    LEAVE();
}

APART static void take_routes(void)
{
    ENTER(__func__);
    for (unsigned route = 0; route < ROUTES; route++) {
        choices = route * 7919;
        steps_left = 2 + route % 6;
        GO_ON();
    }
    LEAVE();
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_NODEFER};
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
    ENTER(__func__);
    take_routes();
    for (int64_t end = strtol(argv[1], NULL, 10) * MS; clock_ns(CLOCK_THREAD_CPUTIME_ID) < end;) {
        at_end = RUNS;
        take_routes();
    }
    at_end = WAITS;
    for (int i = 0; i < 3; i++)
        take_routes();
}
