/* Hosts that ask for too much, or are given too little. */
#include "host.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum {
    MANY_NAMES = 20000,
    BATCH = 50,
    LIVE_THREADS = 1000
};

/* With Lapwing's own pages, which its readings leave out. */
static void print_peak_kib(void)
{
    char status[8192] = "";
    CHECK(read(open("/proc/self/status", O_RDONLY), status, sizeof status - 1) > 0);
    printf("%ld\n", strtol(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL, 10));
}

static void *serve(void *unused)
{
    LAPWING_SCOPE("request");
    call("query");
    return unused;
}

static void short_threads(void)
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10); /* The C library then reuses the stacks. */
    pthread_t threads[BATCH];
    for (int batch = 0; batch < 100000 / BATCH; batch++) {
        for (int i = 0; i < BATCH; i++)
            CHECK(pthread_create(&threads[i], &small, serve, NULL) == 0);
        for (int i = 0; i < BATCH; i++)
            join(threads[i]);
    }
    print_peak_kib();
}

static pthread_barrier_t all_started;

static void *serve_and_wait(void *unused)
{
    serve(NULL);
    pthread_barrier_wait(&all_started);
    return unused;
}

static void live_threads(void)
{
    static pthread_t threads[LIVE_THREADS];
    pthread_barrier_init(&all_started, NULL, LIVE_THREADS);
    for (int i = 0; i < LIVE_THREADS; i++)
        threads[i] = start_thread(serve_and_wait);
    for (int i = 0; i < LIVE_THREADS; i++)
        join(threads[i]);
}

/* They must fill the recording, and so must not merge. */
__attribute__((constructor)) static void keep_every_name(void)
{
    setenv("LAPWING_MAX_NAMES", "1000000", 0);
}

static void call_names(long from, long until)
{
    for (long number = from; number < until; number++)
        call_numbered(number);
}

static void million_names(void)
{
    call_names(0, 1000000);
    print_peak_kib();
}

static void million_stats(void)
{
    for (long number = 0; number < 1000000; number++) {
        char name[24];
        snprintf(name, sizeof name, "%ld", number);
        lapwing_stat_add_value(lapwing_stat_get(NULL, name), 1);
        lapwing_barrier_get(NULL, name, 2);
    }
    print_peak_kib();
}

static void million_instants(void)
{
    for (long number = 0; number < 1000000; number++) {
        char name[24];
        snprintf(name, sizeof name, "%ld", number);
        LAPWING_INSTANT(name);
    }
    print_peak_kib();
}

static void descend(int levels)
{
    LAPWING_SCOPE("level");
    if (levels > 1)
        descend(levels - 1);
}

static void *descend_far(void *unused)
{
    descend(100000);
    call("after");
    return unused;
}

/* On a thread, so that its tree is folded too. */
static void deep_recursion(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 32 << 20);
    pthread_t thread;
    CHECK(pthread_create(&thread, &attributes, descend_far, NULL) == 0);
    join(thread);
    lapwing_profile *profile;
    lapwing_scope_figures level = LAPWING_INIT(lapwing_scope_figures);
    CHECK(lapwing_profile_capture(&profile) == 0);
    CHECK(lapwing_profile_flat(profile, "level", &level) == 0);
    printf("%llu\n", (unsigned long long)level.count);
}

static void many_names(void)
{
    call_names(0, MANY_NAMES);
    print_json();
}

static void set_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    CHECK(getrlimit(resource, &limit) == 0);
    limit.rlim_cur = value;
    CHECK(setrlimit(resource, &limit) == 0);
}

static void no_file_size(void)
{
    set_limit(RLIMIT_FSIZE, 0);
    many_names();
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void delete_recording(void)
{
    call_numbered(0);
    CHECK(nftw("run", remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0);
}

static void deleted_when_steady(void)
{
    delete_recording();
    call_numbered(0);
    capture();
    print_json();
}

static void deleted(void)
{
    delete_recording();
    call_names(1, MANY_NAMES);
    print_json();
}

static void replaced_by_link(void)
{
    call_numbered(0);
    glob_t found;
    CHECK(glob("run/*", 0, NULL, &found) == 0);
    CHECK(unlink(found.gl_pathv[0]) == 0 && symlink("../precious", found.gl_pathv[0]) == 0);
    call_names(1, MANY_NAMES);
    print_json();
}

static void out_of_descriptors_for_a_while(void)
{
    call_numbered(0);
    set_limit(RLIMIT_NOFILE, 0);
    call_names(1, MANY_NAMES / 2);
    set_limit(RLIMIT_NOFILE, 64);
    usleep(150000);
    call_names(MANY_NAMES / 2, MANY_NAMES);
}

/* Private mappings count towards RLIMIT_DATA. The kernel takes a limit of 0 for none. */
static void out_of_memory_for_a_while(void)
{
    call_numbered(0);
    set_limit(RLIMIT_DATA, 1);
    call_names(1, MANY_NAMES);
    CHECK(lapwing_stat_get(NULL, "stat") == NULL);
    set_limit(RLIMIT_DATA, 1 << 30);
    print_json();
}

static void out_of_memory_from_the_start(void)
{
    set_limit(RLIMIT_DATA, 1);
    call_names(0, MANY_NAMES);
    set_limit(RLIMIT_DATA, 1 << 30);
    lapwing_profile *profile;
    CHECK(lapwing_profile_capture(&profile) == LAPWING_ERROR_MEMORY);
}

static void short_of_address_space(void)
{
    set_limit(RLIMIT_AS, 600 << 20);
    call_numbered(0);
    CHECK(mmap(NULL, 480 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    call_names(1, MANY_NAMES);
    print_json();
}

static void open_umask(void)
{
    umask(0);
    call("work");
}

static void save_trace(void)
{
    CHECK(lapwing_timeline_start(0) == 0);
    call("work");
    puts(lapwing_strerror(lapwing_timeline_save("public/link", LAPWING_FORMAT_CHROME)));
}

static void privileged(void)
{
    CHECK(getauxval(AT_SECURE));
    descend(3);
    print_json();
}

SCENARIOS(SCENARIO(short_threads), SCENARIO(live_threads), SCENARIO(million_names),
          SCENARIO(million_stats), SCENARIO(million_instants), SCENARIO(deep_recursion),
          SCENARIO(many_names), SCENARIO(no_file_size), SCENARIO(deleted),
          SCENARIO(deleted_when_steady), SCENARIO(replaced_by_link),
          SCENARIO(out_of_descriptors_for_a_while), SCENARIO(out_of_memory_for_a_while),
          SCENARIO(out_of_memory_from_the_start), SCENARIO(short_of_address_space),
          SCENARIO(open_umask), SCENARIO(save_trace), SCENARIO(privileged))
