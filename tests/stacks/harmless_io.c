/* Calls that any handled signal would cut short, with or without SA_RESTART. */
#include "harmless.h"

#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/select.h>
#include <sys/socket.h>

enum {
    BLOCK_BYTES = 1 << 20
};

struct transfer {
    int sink;
    char sent[BLOCK_BYTES], received[BLOCK_BYTES];
};

static void *send_block(void *argument)
{
    const struct transfer *transfer = argument;
    work();
    CHECK(write(transfer->sink, transfer->sent, BLOCK_BYTES) == BLOCK_BYTES);
    return NULL;
}

/* A socket gives it all in one call. */
static void pass_through(struct transfer *transfer, const int ends[2], bool is_socket)
{
    pthread_t sender;
    transfer->sink = ends[1];
    memset(transfer->received, 0, BLOCK_BYTES);
    CHECK(pthread_create(&sender, NULL, send_block, transfer) == 0);
    if (is_socket)
        CHECK(recv(ends[0], transfer->received, BLOCK_BYTES, MSG_WAITALL) == BLOCK_BYTES);
    for (ssize_t done = 0, got; !is_socket && done < BLOCK_BYTES; done += got) {
        got = read(ends[0], transfer->received + done, (size_t)(BLOCK_BYTES - done));
        CHECK(got > 0);
    }
    CHECK(pthread_join(sender, NULL) == 0 && close(ends[0]) == 0 && close(ends[1]) == 0);
    CHECK(memcmp(transfer->sent, transfer->received, BLOCK_BYTES) == 0);
}

void check_transfers(void)
{
    struct transfer *transfer = malloc(sizeof *transfer);
    CHECK(transfer && getrandom(transfer->sent, BLOCK_BYTES, 0) == BLOCK_BYTES);
    int ends[2];
    CHECK(pipe2(ends, O_CLOEXEC) == 0);
    pass_through(transfer, ends, false);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
    pass_through(transfer, ends, true);

    int zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC), file = memfd_create("file", MFD_CLOEXEC);
    CHECK(read(zeros, transfer->received, BLOCK_BYTES) == BLOCK_BYTES);
    CHECK(write(file, transfer->sent, BLOCK_BYTES) == BLOCK_BYTES);
    CHECK(pread(file, transfer->received, BLOCK_BYTES, 0) == BLOCK_BYTES);
    CHECK(memcmp(transfer->sent, transfer->received, BLOCK_BYTES) == 0);
    CHECK(close(zeros) == 0 && close(file) == 0);
    free(transfer);
}

void check_waits(void)
{
    const struct timespec moment = {.tv_nsec = 100000};
    int ends[2], set = epoll_create1(EPOLL_CLOEXEC);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
    struct pollfd source = {.fd = ends[0], .events = POLLIN};
    struct epoll_event event;
    sigset_t usual, all;
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &usual) == 0);
    sigfillset(&all);

    work();
    CHECK(poll(&source, 1, 1) == 0 && epoll_wait(set, &event, 1, 1) == 0);
    work();
    CHECK(nanosleep(&moment, NULL) == 0);
    CHECK(select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = 100}) == 0);
    const struct timeval limit = {.tv_usec = 100};
    CHECK(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0);
    work();
    CHECK(read(ends[0], &event, 1) == -1 && errno == EAGAIN);

    /* These would let in a signal that had been kept waiting. */
    CHECK(pthread_sigmask(SIG_SETMASK, &all, NULL) == 0);
    work();
    CHECK(ppoll(&source, 1, &moment, &usual) == 0);
    work();
    CHECK(pselect(0, NULL, NULL, NULL, &moment, &usual) == 0);
    work();
    CHECK(epoll_pwait(set, &event, 1, 1, &usual) == 0);
    CHECK(has_mask(&all));
    CHECK(pthread_sigmask(SIG_SETMASK, &usual, NULL) == 0);
    CHECK(close(ends[0]) == 0 && close(ends[1]) == 0 && close(set) == 0);
}
