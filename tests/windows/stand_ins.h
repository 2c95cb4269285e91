/* Comes before each unit test on Windows. A test that reaches something which only POSIX has is
 * skipped there, and the rest of its file still runs. */
#ifndef LW_TESTS_WINDOWS_STAND_INS_H
#define LW_TESTS_WINDOWS_STAND_INS_H

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

/* Never returns. */
int skip_without(const char *what);

#define fork() skip_without("fork")
#define kill(...) skip_without("signals")
#define raise(...) skip_without("signals")
#define signal(...) skip_without("signals")
#define setitimer(...) skip_without("signals")
#define sigaction(number, action, before) ((void)(action), skip_without("signals"))
#define setrlimit(resource, ...) ((void)(__VA_ARGS__), skip_without("resource limits"))
#define waitpid(child, status, options) ((void)(child), (void)(status), skip_without("fork"))
#define symlink(...) skip_without("links for every user")
#define mkfifo(...) skip_without("FIFOs")
#define pipe(ends) ((void)(ends), skip_without("pipes"))

#define SIGUSR1 10
#define S_ISLNK(mode) 0
#define lstat stat

struct sigaction {
    void (*sa_handler)(int number);
};

struct rlimit {
    unsigned long long rlim_cur, rlim_max;
};

typedef unsigned long long rlim_t;

/* These do as they do on Linux. The text of a stream is there once it is closed. */
FILE *open_memstream(char **text, size_t *size);
FILE *fmemopen(void *text, size_t size, const char *mode);
int name_this_thread(const char *name);
int gettid(void);
int sleep_on_either_clock(clockid_t clock, int flags, const struct timespec *time, void *left);
char *strsep(char **text, const char *separators);
double erand48(unsigned short state[3]);

#define clock_nanosleep sleep_on_either_clock
#define prctl(set_name, name) name_this_thread(name)
#define pthread_setname_np(self, name) name_this_thread(name)

#endif
