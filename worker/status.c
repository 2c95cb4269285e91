#include "worker/status.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static struct worker_status *shared;
static size_t shared_bytes;

const struct worker_orders *status_attach(const char *descriptor, const char *runtime)
{
    char *end;
    int file = (int)strtol(descriptor, &end, 10);
    struct stat facts;
    if (end == descriptor || *end || fstat(file, &facts) != 0 ||
        facts.st_size < (off_t)sizeof *shared)
        return NULL;
    shared_bytes = (size_t)facts.st_size;
    shared = mmap(NULL, shared_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (shared == MAP_FAILED)
        return NULL;
    close(file);
    /* The command learns of this process's end when the channel closes. */
    fcntl(shared->orders.channel, F_SETFD, FD_CLOEXEC);
    snprintf(shared->runtime, sizeof shared->runtime, "%s", runtime);
    return &shared->orders;
}

const struct worker_settings *status_settings(void)
{
    const struct worker_settings *settings = worker_settings_unpack(
        shared->settings, shared_bytes - offsetof(struct worker_status, settings));
    if (!settings)
        status_set_error("the worker is from another version of Lapwing: install again");
    return settings;
}

struct worker_request status_exchange(const struct worker_reply *reply)
{
    int channel = shared->orders.channel;
    struct worker_request request;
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
