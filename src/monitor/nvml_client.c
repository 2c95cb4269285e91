#include "monitor/nvml_client.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Another thread may take our reply from the pipe, which then does not wake us. */
    LOOK_AGAIN_NS = 2000000,
    EXIT_NS = 100000000,
    MOST_REPLY_BYTES = 1 << 28
};

/* The lock is never held while waiting for the driver, and a fork does not take it. */
static struct client {
    pthread_mutex_t lock;
    int cancel_state;
    int64_t pid;
    bool as_child, is_linked, is_scanned;
    int fatal_error;
    struct lw_os_link link;
    struct lw_nvml_call *unanswered; /* The oldest first. */
    int64_t busy_since_ns;           /* With the oldest. */
    struct lw_nvml_call *scan;
} client = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct lw_nvml_machine scanned;

/* The parent's server ends only when nobody has its pipes. */
static void forget_parent(void)
{
    lw_os_link_close(&client.link, 0);
    client = (struct client){.lock = PTHREAD_MUTEX_INITIALIZER, .pid = lw_os_pid()};
}

static void watch_forks(void)
{
    client.pid = lw_os_pid();
    pthread_atfork(NULL, NULL, forget_parent);
}

static void lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_once(&once, watch_forks);
    if (client.pid != lw_os_pid()) /* A bare clone runs no handler. */
        forget_parent();
    pthread_mutex_lock(&client.lock);
    client.cancel_state = cancel_state;
}

static void unlock(void)
{
    int cancel_state = client.cancel_state;
    pthread_mutex_unlock(&client.lock);
    pthread_setcancelstate(cancel_state, &cancel_state);
}

static void free_call(struct lw_nvml_call *call)
{
    free(call->body);
    free(call);
}

static void settle_oldest(int error)
{
    struct lw_nvml_call *call = client.unanswered;
    client.unanswered = call->next;
    call->error = error;
    if (call->is_dropped)
        free_call(call);
}

/* A library that has crashed is not tried again. */
static void break_link(int error)
{
    while (client.unanswered)
        settle_oldest(error);
    lw_os_link_close(&client.link, EXIT_NS);
    client.is_linked = false;
    if (error != LW_NVML_CUT_OFF)
        client.fatal_error = error;
}

/* Receives the part of a reply that starts `offset` bytes into it. */
static int receive_part(struct lw_nvml_call *call, void *part, size_t offset, size_t bytes)
{
    while (call->received < offset + bytes) {
        size_t had = call->received - offset;
        int64_t count = lw_os_link_receive(&client.link, (char *)part + had, bytes - had);
        if (count <= 0)
            return count ? LW_NVML_CRASHED : LW_NVML_SILENT;
        call->received += (size_t)count;
    }
    return 0;
}

static int receive_reply(struct lw_nvml_call *call)
{
    int error = receive_part(call, &call->reply, 0, sizeof call->reply);
    if (error)
        return error;
    if (call->reply.protocol != LW_NVML_PROTOCOL || call->reply.bytes > MOST_REPLY_BYTES)
        return LW_NVML_CRASHED;
    if (!call->body)
        call->body = malloc(call->reply.bytes + 1);
    return call->body ? receive_part(call, call->body, sizeof call->reply, call->reply.bytes)
                      : LW_NVML_NO_ROOM;
}

static void receive_replies(void)
{
    if (client.is_linked && !lw_os_link_is_intact(&client.link))
        break_link(LW_NVML_CUT_OFF);
    int error = 0;
    while (client.unanswered && !(error = receive_reply(client.unanswered))) {
        client.busy_since_ns = lw_os_monotonic_ns();
        settle_oldest(0);
    }
    if (error && error != LW_NVML_SILENT)
        break_link(error);
}

static void serve_in_host(const struct lw_os_link *link)
{
    lw_nvml_serve(link, NULL);
}

static int link_server(void)
{
    if (client.fatal_error || client.is_linked)
        return client.fatal_error;
    if (!lw_os_library_may_exist(LW_NVML_LIBRARY))
        return client.fatal_error = LW_NVML_LIBRARY_NOT_FOUND;
    client.is_linked =
        lw_os_server_start(&client.link, LW_NVML_PROGRAM, client.as_child, serve_in_host) == 0;
    return client.is_linked ? 0 : LW_NVML_NO_ROOM;
}

static bool is_stuck(void)
{
    return client.unanswered && lw_os_monotonic_ns() - client.busy_since_ns >= LW_NVML_ANSWER_NS;
}

bool lw_nvml_is_stuck(void)
{
    lock();
    receive_replies();
    bool stuck = is_stuck();
    unlock();
    return stuck;
}

static int send_request(const struct lw_nvml_request *request, struct lw_nvml_call **sent)
{
    receive_replies();
    int error = link_server();
    if (error)
        return error;
    if (is_stuck())
        return LW_NVML_SILENT;
    struct lw_nvml_call *call = calloc(1, sizeof *call);
    if (!call || !lw_os_link_send(&client.link, request, sizeof *request)) {
        free(call);
        return LW_NVML_NO_ROOM;
    }
    if (!client.unanswered)
        client.busy_since_ns = lw_os_monotonic_ns();
    struct lw_nvml_call **last = &client.unanswered;
    while (*last)
        last = &(*last)->next;
    call->error = LW_NVML_SILENT;
    *last = *sent = call;
    return 0;
}

int lw_nvml_ask(const struct lw_nvml_request *request, struct lw_nvml_call **call)
{
    *call = NULL;
    lock();
    int error = send_request(request, call);
    unlock();
    return error;
}

/* Lets go of the lock meanwhile. False if the patience has run out. */
static bool wait_a_little(int64_t patience_ns)
{
    int64_t left_ns = client.busy_since_ns + patience_ns - lw_os_monotonic_ns();
    if (left_ns <= 0)
        return false;
    struct lw_os_link link = client.link;
    int cancel_state = client.cancel_state;
    pthread_mutex_unlock(&client.lock);
    lw_os_link_wait(&link, left_ns < LOOK_AGAIN_NS ? left_ns : LOOK_AGAIN_NS);
    pthread_mutex_lock(&client.lock);
    client.cancel_state = cancel_state;
    return true;
}

int lw_nvml_await(const struct lw_nvml_call *call, int64_t patience_ns)
{
    lock();
    do
        receive_replies();
    while (call->error == LW_NVML_SILENT && wait_a_little(patience_ns));
    int error = call->error;
    unlock();
    return error;
}

void lw_nvml_drop(struct lw_nvml_call *call)
{
    if (!call)
        return;
    lock();
    for (struct lw_nvml_call *each = client.unanswered; each; each = each->next)
        call->is_dropped |= each == call;
    if (!call->is_dropped)
        free_call(call);
    unlock();
}

static void keep_cards(const struct lw_nvml_call *call)
{
    size_t count = call->reply.bytes / sizeof *scanned.cards;
    scanned.error = call->reply.error;
    scanned.count = count < LW_NVML_CARD_LIMIT ? count : LW_NVML_CARD_LIMIT;
    memcpy(scanned.cards, call->body, scanned.count * sizeof *scanned.cards);
    for (struct lw_gpu_card *card = scanned.cards; card < scanned.cards + scanned.count; card++) {
        size_t end = LW_NVML_TEXT_BYTES - 1;
        card->uuid[end] = card->name[end] = card->card_uuid[end] = card->card_name[end] = '\0';
    }
    client.is_scanned = true;
}

/* All threads share one scan. */
static int advance_scan(bool with_cuda_order)
{
    if (client.is_scanned)
        return 0;
    struct lw_nvml_request request = {.queries = LW_NVML_CARDS |
                                                 (with_cuda_order ? LW_NVML_CUDA_ORDER : 0U)};
    int error = client.scan ? 0 : send_request(&request, &client.scan);
    if (error)
        return error;
    receive_replies();
    error = client.scan->error;
    if (error == LW_NVML_SILENT)
        return error;
    if (!error)
        keep_cards(client.scan);
    free_call(client.scan);
    client.scan = NULL;
    return error;
}

int lw_nvml_machine(bool with_cuda_order, int64_t patience_ns,
                    const struct lw_nvml_machine **machine)
{
    lock();
    int error;
    while ((error = advance_scan(with_cuda_order)) == LW_NVML_SILENT &&
           wait_a_little(patience_ns)) {
    }
    unlock();
    *machine = &scanned;
    return error;
}

void lw_nvml_adopt_server(void)
{
    lock();
    client.as_child = true;
    unlock();
}

void lw_nvml_end_server(void)
{
    lock();
    break_link(LW_NVML_CUT_OFF);
    unlock();
}
