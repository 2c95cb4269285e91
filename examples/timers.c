/* Timers in a small server: requests arrive together on one thread and are served on another. */
#include <lapwing/lapwing.h>
#include <pthread.h>
#include <time.h>

enum {
    REQUESTS = 8,
    MS = 1000000
};

struct request {
    char route[16], user[16];
    long work_ns;
    int64_t arrived_ns;
    lapwing_span in_flight;
};

static void pause_ns(long duration_ns)
{
    nanosleep(&(struct timespec){.tv_nsec = duration_ns}, NULL);
}

static void log_slow_call(void *log, const lapwing_slow_call *call)
{
    fprintf(log, "slow: %s for %s, %.0f ms\n", call->name, call->info,
            (double)call->duration_ns / MS);
}

static void accept_request(struct request *request, int number)
{
    snprintf(request->route, sizeof request->route, number % 2 ? "/embed" : "/rank");
    snprintf(request->user, sizeof request->user, "user %d", number);
    request->work_ns = number == REQUESTS - 1 ? 60 * MS : MS;
    LAPWING_TIMING(request->arrived_ns = lapwing_now_ns();)
    request->in_flight = lapwing_span_begin(lapwing_stat_get("server", "in flight"));
}

static void serve(const struct request *request)
{
    LAPWING_SCOPE_WITH(request->route, LAPWING_IN_SET("server"), LAPWING_SINCE(request->arrived_ns),
                       LAPWING_THRESHOLD(50 * (int64_t)MS, request->user));
    pause_ns(request->work_ns);
}

static void *serve_all(void *queue)
{
    struct request *requests = queue;
    lapwing_stat *queued = lapwing_stat_get("server", "queued");
    lapwing_stopwatch busy = LAPWING_STOPWATCH_INIT;
    for (struct request *request = requests; request < requests + REQUESTS; request++) {
        lapwing_stat_add_interval(queued, request->arrived_ns, lapwing_now_ns());
        lapwing_stopwatch_start(&busy);
        serve(request);
        lapwing_stopwatch_stop(&busy);
        lapwing_span_end(&request->in_flight); // on another thread
    }
    printf("busy for %.0f ms\n", (double)lapwing_stopwatch_elapsed_ns(&busy) / MS);
    return NULL;
}

int main(void)
{
    lapwing_slow_log_set(log_slow_call, stdout, 100); // at most 100 a second

    struct request requests[REQUESTS] = {0};
    for (int i = 0; i < REQUESTS; i++)
        accept_request(&requests[i], i);
    pthread_t server;
    if (pthread_create(&server, NULL, serve_all, requests) != 0)
        return 1;
    pthread_join(server, NULL);
    return lapwing_stat_print(stdout, "server", NULL, NULL) != 0;
}
