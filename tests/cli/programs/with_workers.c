/* Does what its arguments say. Each waits for what it starts, so on a shared clock all is exact.
 *
 *   NAME { ... }   a scope           thread { ... }   fork { ... }   x3 { ... }
 *   250            sleeps 250 ms     spawn { ... }    starts this program afresh
 *   add NAME MS    adds to a stat    shell COMMAND    rank N    kill    hold    print */
#include <lapwing/lapwing.h>

#include <ctype.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char *self;

static bool is(char **word, const char *text)
{
    return *word && strcmp(*word, text) == 0;
}

static char **end_of(char **word)
{
    for (int depth = 1; (depth += is(word, "{") - is(word, "}")) > 0;)
        word++;
    return word;
}

static long number(const char *text)
{
    return strtol(text, NULL, 10);
}

static void *run(void *words);

static void in_child(char **body, bool spawns)
{
    pid_t child = fork();
    if (child == 0 && spawns) {
        *end_of(body) = NULL;
        body[-1] = self;
        execv(self, body - 1);
    }
    if (child == 0) {
        run(body);
        _exit(0);
    }
    waitpid(child, NULL, 0);
}

static void run_block(char **word)
{
    pthread_t thread;
    if (is(word, "thread")) {
        pthread_create(&thread, NULL, run, word + 2);
        pthread_join(thread, NULL);
    } else if (is(word, "fork") || is(word, "spawn")) {
        in_child(word + 2, is(word, "spawn"));
    } else if (**word == 'x') {
        for (long left = number(*word + 1); left > 0; left--)
            run(word + 2);
    } else {
        LAPWING_SCOPE_DYNAMIC(*word);
        run(word + 2);
    }
}

/* Returns the last word that it used. */
static char **run_word(char **word)
{
    if (isdigit(**word)) {
        long ms = number(*word);
        nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
    } else if (is(word, "add")) {
        lapwing_stat_add_duration(lapwing_stat_get(NULL, word[1]), number(word[2]) * 1000000);
        word += 2;
    } else if (is(word, "shell") && word[1]) {
        if (system(*++word) != 0) /* NOLINT(cert-env33-c) */
            abort();
    } else if (is(word, "rank") && word[1]) {
        setenv("OMPI_COMM_WORLD_RANK", *++word, 1);
    } else if (is(word, "kill")) {
        raise(SIGKILL);
    } else if (is(word, "hold")) {
        if (write(1, "held\n", 5) != 5 || read(0, &(char){0}, 1) < 0)
            abort();
    } else if (is(word, "print")) {
        lapwing_report_print(stdout, NULL);
        fflush(stdout);
    }
    return word;
}

static void *run(void *words)
{
    for (char **word = words; *word && !is(word, "}"); word++) {
        bool is_block = is(word + 1, "{");
        if (is_block)
            run_block(word);
        word = is_block ? end_of(word + 2) : run_word(word);
    }
    return NULL;
}

int main(int count, char **words)
{
    (void)count;
    self = words[0];
    run(words + 1);
    return 0;
}
