/* Leaves one of each kind of node and event in a recording, and is killed inside a scope.
 * With an argument it exits there. */
#include <lapwing/lapwing.h>

#include <pthread.h>
#include <signal.h>

static void spin(int64_t ns)
{
    for (int64_t until = lapwing_now_ns() + ns; lapwing_now_ns() < until;) {
    }
}

static int step(void *context, uint64_t iteration)
{
    (void)context;
    LAPWING_LAP("pass", iteration);
    LAPWING_BEGIN("attention");
    spin(200000);
    LAPWING_NEXT("mlp");
    spin(100000);
    LAPWING_END();
    for (int i = 0; i < 20; i++) {
        LAPWING_SCOPE_SAMPLED("lookup", 4);
    }
    LAPWING_COUNTER("queue depth", iteration % 5);
    return 0;
}

static void *serve(void *unused)
{
    lapwing_span span = lapwing_span_begin(lapwing_stat_get("server", "request"));
    LAPWING_SCOPE_WITH("décode \"x\"", LAPWING_IN_SET("server"), LAPWING_THRESHOLD(1000, "slow"));
    spin(50000);
    lapwing_stat_add_value(lapwing_stat_get(NULL, "loss"), -0.25);
    lapwing_span_end(&span);
    return unused;
}

static void meet(void)
{
    lapwing_barrier *barrier = lapwing_barrier_get(NULL, "step", 3);
    for (int64_t round = 0; round < 60; round++)
        for (int id = 0; id < 3; id++)
            lapwing_barrier_add_duration(barrier, id, round, (id == 1 ? 1500000 : 1000000) + round);
}

static int run_threads(void)
{
    for (int i = 0; i < 4; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, serve, NULL) || pthread_join(thread, NULL))
            return 1;
    }
    return 0;
}

int main(int argc, char **argv)
{
    (void)argv;
    lapwing_monitor_options watched = LAPWING_INIT(lapwing_monitor_options);
    watched.gpus = LAPWING_ALL_GPUS;
    watched.pss = true;
    lapwing_phase_options repeated = LAPWING_INIT(lapwing_phase_options);
    repeated.runs = 100;
    lapwing_monitor *monitor;
    if (lapwing_monitor_create(&watched, &monitor) || lapwing_monitor_start(monitor) ||
        lapwing_phase_run("execute", step, NULL, &repeated, NULL) || run_threads())
        return 1;
    meet();
    LAPWING_END(); /* A stray one, for the warning. */
    LAPWING_INSTANT("checkpoint");
    LAPWING_SCOPE("shutdown");
    return argc > 1 ? 0 : raise(SIGKILL);
}
