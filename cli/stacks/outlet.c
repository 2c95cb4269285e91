#include "cli/stacks/outlet.h"

#include "cli/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PIPE_BYTES = 1 << 20,
    MOST_WAITING_BYTES = 256 << 20
};

/* In a group of its own, it outlives a kill of ours and records what it was sent. */
static int spawn(pid_t *pid, char *const *argv, int input)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!error)
        error = posix_spawn(pid, argv[0], &actions, &attributes, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

int outlet_open(struct outlet *outlet, char *const *argv)
{
    *outlet = (struct outlet){.channel = -1};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    int error = spawn(&outlet->unwinder, argv, ends[0]);
    close(ends[0]);
    if (error) {
        close(ends[1]);
        outlet->unwinder = 0;
        return error;
    }
    outlet->channel = ends[1];
    fcntl(outlet->channel, F_SETFL, O_NONBLOCK);
    fcntl(outlet->channel, F_SETPIPE_SZ, PIPE_BYTES);
    return 0;
}

static void make_room(struct outlet *outlet, size_t bytes)
{
    size_t waiting = outlet_waiting_bytes(outlet);
    if (outlet->sent >= waiting && outlet->sent) {
        /* Messages keep their alignment. */
        size_t start = outlet->sent % sizeof(uint64_t);
        memmove(outlet->bytes + start, outlet->bytes + outlet->sent, waiting);
        outlet->sent = start;
        outlet->used = start + waiting;
    }
    if (outlet->used + bytes > outlet->capacity) {
        outlet->capacity = 2 * (outlet->used + bytes);
        outlet->bytes = memory_need(realloc(outlet->bytes, outlet->capacity));
    }
}

struct message *outlet_add(struct outlet *outlet, uint32_t process, const struct message *message)
{
    struct message head = *message;
    if (outlet->channel < 0)
        outlet->sent = outlet->used = 0;
    if (head.type == MESSAGE_SAMPLE && outlet_waiting_bytes(outlet) > MOST_WAITING_BYTES)
        return NULL;
    make_room(outlet, head.bytes);
    struct message *copy = memcpy(outlet->bytes + outlet->used, message, head.bytes);
    head.process = process;
    *copy = head;
    outlet->used += head.bytes;
    return copy;
}

void outlet_flush(struct outlet *outlet)
{
    if (outlet->channel < 0 || !outlet_waiting_bytes(outlet))
        return;
    ssize_t sent =
        write(outlet->channel, outlet->bytes + outlet->sent, outlet_waiting_bytes(outlet));
    if (sent > 0) {
        outlet->sent += (size_t)sent;
    } else if (errno != EAGAIN) {
        close(outlet->channel);
        outlet->channel = -1;
    }
}

/* If it ended early, it may have been reaped with the command's orphans. */
bool outlet_close(struct outlet *outlet)
{
    while (outlet->channel >= 0 && outlet_waiting_bytes(outlet)) {
        poll(&(struct pollfd){outlet->channel, POLLOUT, 0}, 1, -1);
        outlet_flush(outlet);
    }
    if (outlet->channel >= 0)
        close(outlet->channel);
    free(outlet->bytes);
    int status = -1;
    return outlet->unwinder && waitpid(outlet->unwinder, &status, 0) > 0 && status == 0;
}
