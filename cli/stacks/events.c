/* The perf events that signal a running thread between the kernel's ticks. They are ours, so the
 * program gains no descriptor, and they end with us. */
#include "cli/stacks/collector.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* A signal from inside the kernel could end a system call early. One that came after an exec could
 * find a handler that is not ours. */
static int open_disabled(int32_t thread, uint64_t period_ns)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = period_ns,
                                    .disabled = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1,
                                    .remove_on_exec = 1};
    return (int)syscall(SYS_perf_event_open, &event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* A seccomp filter may kill whoever asks, so a child asks first. The kernel takes milliseconds to
 * set up a first event, which keeping this one spares the others. */
int events_open_probe(void)
{
    if (prctl(PR_GET_SECCOMP) != 0) {
        struct sigaction before;
        sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &before);
        pid_t child = fork();
        if (child == 0) {
            prctl(PR_SET_DUMPABLE, 0);
            _exit(open_disabled(0, 0) < 0);
        }
        int status = -1;
        if (child > 0)
            waitpid(child, &status, 0);
        sigaction(SIGCHLD, &before, NULL);
        if (status != 0)
            return -1;
    }
    return open_disabled(0, 0);
}

int events_open(int32_t thread, uint64_t period_ns)
{
    int event = open_disabled(thread, period_ns);
    if (event < 0 ||
        (fcntl(event, F_SETSIG, SIGURG) == 0 &&
         fcntl(event, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, thread}) == 0 &&
         fcntl(event, F_SETFL, O_ASYNC) == 0 && ioctl(event, PERF_EVENT_IOC_ENABLE, 0) == 0))
        return event;
    int error = errno;
    close(event);
    errno = error;
    return -1;
}
