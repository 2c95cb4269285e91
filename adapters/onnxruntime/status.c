#include "status.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

static struct cli_bench_status *shared;

const struct cli_worker_orders *status_attach(const char *descriptor)
{
    char *end;
    int file = (int)strtol(descriptor, &end, 10);
    if (end == descriptor || *end)
        return NULL;
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (shared == MAP_FAILED)
        return NULL;
    close(file);
    /* The command learns of this process's end when the channel closes. */
    fcntl(shared->orders.channel, F_SETFD, FD_CLOEXEC);
    return &shared->orders;
}

struct cli_request status_exchange(const struct cli_reply *reply)
{
    int channel = shared->orders.channel;
    struct cli_request request;
    if (TEMP_FAILURE_RETRY(send(channel, reply, sizeof *reply, MSG_NOSIGNAL)) != sizeof *reply ||
        TEMP_FAILURE_RETRY(recv(channel, &request, sizeof request, 0)) != sizeof request)
        _exit(2); /* The command has gone. */
    return request;
}

void status_enter(const char *phase)
{
    snprintf(shared->phase, sizeof shared->phase, "%s", phase);
    shared->advice[0] = '\0';
}

void status_advise(const char *advice)
{
    snprintf(shared->advice, sizeof shared->advice, "%s", advice);
}

void status_advise_also(const char *advice)
{
    size_t used = strlen(shared->advice);
    snprintf(shared->advice + used, sizeof shared->advice - used, "\n%s", advice);
}

void status_set_error(const char *format, ...)
{
    if (shared->error[0])
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(shared->error, sizeof shared->error, format, arguments);
    va_end(arguments);
}

void status_finish(void)
{
    shared->phase[0] = '\0';
    shared->advice[0] = '\0';
    shared->finished = true;
}
