/* CPU between two marks, from the real kernel. Loads are set in CPU time, so that a busy machine
 * changes only the wall time. */
#include "support/loads.h"

#include "os/linux/kept.h"
#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#if __has_include(<linux/seccomp.h>) && defined(SYS_fstat) && defined(SYS_newfstatat)
#define CAN_FILTER_CALLS
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#endif

static lapwing_cpu_usage since(lapwing_cpu_mark from)
{
    lapwing_cpu_usage usage = LAPWING_INIT(lapwing_cpu_usage);
    assert_int_equal(lapwing_cpu_between(&from, NULL, &usage), 0);
    return usage;
}

static void burn(void)
{
    burn_for(60 * MILLISECOND);
}

static void spins_on_one_and_two_threads_read_true(void)
{
    lapwing_cpu_mark start = lapwing_cpu_now();
    burn();
    lapwing_cpu_usage one = since(start);
    assert_near(one.cpu_ns, 60 * MILLISECOND, 0.2);
    assert_near(one.user_ns + one.system_ns, one.cpu_ns, 0.2);
    assert_true(one.cores == (double)one.cpu_ns / (double)one.wall_ns && one.cores < 1.1);
    assert_true(one.utilization == one.cores / one.allowed_cores);
    assert_true(one.system_utilization > 0 && one.system_utilization <= 1);

    start = lapwing_cpu_now();
    pthread_t other = start_thread(burn);
    burn();
    join_thread(other);
    assert_near(since(start).cpu_ns, 120 * MILLISECOND, 0.2);
}

static void a_sleep_uses_nothing_and_switches_once(void)
{
    lapwing_cpu_mark start = lapwing_cpu_now();
    sleep_for(100 * MILLISECOND);
    lapwing_cpu_usage usage = since(start);
    assert_true(usage.wall_ns >= 100 * MILLISECOND && usage.cores < 0.1);
    assert_true(usage.voluntary_switches >= 1);
}

static atomic_bool stopping;

static void spin(void)
{
    while (!stopping) {
    }
}

static int64_t cpu_of(pthread_t thread)
{
    clockid_t clock;
    struct timespec used;
    pthread_getcpuclockid(thread, &clock);
    clock_gettime(clock, &used);
    return used.tv_sec * SECOND + used.tv_nsec;
}

/* The process's own clock would be up to a tick behind for a thread that runs elsewhere. */
static void three_milliseconds_are_enough_for_another_threads_work(void)
{
    pthread_t spinner = start_thread(spin);
    int right = 0;
    for (int round = 0; round < 20; round++) {
        lapwing_cpu_mark from = lapwing_cpu_now();
        int64_t before = cpu_of(spinner) + thread_cpu_ns();
        sleep_for(3 * MILLISECOND);
        lapwing_cpu_mark to = lapwing_cpu_now();
        int64_t used = cpu_of(spinner) + thread_cpu_ns() - before;
        lapwing_cpu_usage usage = LAPWING_INIT(lapwing_cpu_usage);
        assert_int_equal(lapwing_cpu_between(&from, &to, &usage), 0);
        right += llabs(usage.cpu_ns - used) < 300 * MICROSECOND;
    }
    stopping = true;
    join_thread(spinner);
    assert_true(right >= 14);
}

static void faults_and_written_bytes_are_counted(void)
{
    static const char page[4096] = "x";
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    lapwing_cpu_mark start = lapwing_cpu_now();
    for (int i = 0; i < 256; i++) {
        char *fresh = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        *(volatile char *)fresh = 1;
    }
    int file = open("data", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    for (int i = 0; i < 256; i++)
        assert_int_equal(write(file, page, sizeof page), sizeof page);
    close(file);
    lapwing_cpu_usage usage = since(start);
    getrusage(RUSAGE_SELF, &after);
    assert_in_range(usage.minor_faults, 256, after.ru_minflt - before.ru_minflt);
    if (after.ru_oublock > before.ru_oublock) /* A folder in memory has no storage. */
        assert_in_range(usage.written_bytes, MEBIBYTE, 2 * MEBIBYTE);
    else
        assert_true(usage.written_bytes <= 0);
}

static void the_affinity_is_that_of_all_threads(void)
{
    double all = since(lapwing_cpu_now()).allowed_cores;
    pthread_t unpinned = start_thread(spin);
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_true(since(lapwing_cpu_now()).allowed_cores == all);
    assert_int_equal(pthread_setaffinity_np(unpinned, sizeof one, &one), 0);
    assert_true(SANITIZED || EMULATED || since(lapwing_cpu_now()).allowed_cores == fmin(all, 1));
    stopping = true;
    join_thread(unpinned);
}

static lapwing_cpu_mark parents;
static int64_t parents_rss;

static void measure_in_child(void)
{
    lapwing_cpu_usage usage = LAPWING_INIT(lapwing_cpu_usage);
    assert_int_equal(lapwing_cpu_between(&parents, NULL, &usage), LAPWING_ERROR_ARGUMENT);
    hold(32 * MEBIBYTE, MAP_PRIVATE);
    assert_true(lapwing_memory_rss_bytes() > parents_rss + 16 * MEBIBYTE);
}

static void marks_that_make_no_interval_are_refused(void)
{
    lapwing_cpu_usage usage = LAPWING_INIT(lapwing_cpu_usage);
    parents = lapwing_cpu_now();
    parents_rss = lapwing_memory_rss_bytes();
    sleep_for(MILLISECOND);
    lapwing_cpu_mark later = lapwing_cpu_now(), zeroed = {{0}};
    assert_int_equal(lapwing_cpu_between(&later, &parents, &usage), LAPWING_ERROR_ARGUMENT);
    assert_int_equal(lapwing_cpu_between(&zeroed, &zeroed, &usage), LAPWING_ERROR_ARGUMENT);
    assert_int_equal(lapwing_cpu_between(NULL, &later, &usage), LAPWING_ERROR_ARGUMENT);
    assert_int_equal(lapwing_cpu_between(&later, NULL, &(lapwing_cpu_usage){0}),
                     LAPWING_ERROR_ARGUMENT);
    await_child(start_child(measure_in_child));
}

static void check_untouched(void)
{
    for (int file = 3; file < 16; file++)
        assert_int_equal(lseek(file, 0, SEEK_CUR), 2);
}

static void the_host_may_take_over_the_kept_descriptors(void)
{
    lapwing_cpu_mark start = lapwing_cpu_now();
    int64_t rss = lapwing_memory_rss_bytes();
    int own = open("own", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    assert_int_equal(write(own, "9 999999999 9", 13), 13);
    lseek(own, 2, SEEK_SET);
    for (int file = 3; file < 16; file++)
        dup2(own, file);
    await_child(start_child(check_untouched));
    burn();
    errno = EDOM;
    assert_true(llabs(lapwing_memory_rss_bytes() - rss) < 16 * MEBIBYTE);
    assert_null(since(start).system_unknown);
    assert_int_equal(errno, EDOM);
    check_untouched();
}

static int hosts[3];

static void check_still_open(void)
{
    for (size_t i = 0; i < LENGTH(hosts); i++)
        assert_int_equal(lseek(hosts[i], 0, SEEK_CUR), 0);
}

/* The number under which `path` is open, or -1. */
static int descriptor_of(const char *path)
{
    struct stat wanted, found;
    assert_int_equal(stat(path, &wanted), 0);
    for (int file = 0; file < 64; file++)
        if (fstat(file, &found) == 0 && found.st_dev == wanted.st_dev &&
            found.st_ino == wanted.st_ino)
            return file;
    return -1;
}

static void check_none_inherited(void)
{
    assert_int_equal(descriptor_of("/proc/stat"), -1);
}

static void the_host_may_open_the_same_files_under_the_same_numbers(void)
{
    const char *paths[] = {"/proc/stat", "/proc/self/statm", "/proc/self/task"};
    lapwing_cpu_now();
    lapwing_memory_rss_bytes();
    await_child(start_child(check_none_inherited));
    for (size_t i = 0; i < LENGTH(hosts); i++) {
        hosts[i] = descriptor_of(paths[i]);
        assert_int_equal(fcntl(hosts[i], F_GETFD), FD_CLOEXEC);
        int own = open(paths[i], O_RDONLY | O_CLOEXEC);
        dup2(own, hosts[i]);
        close(own);
    }
    pthread_t spinner = start_thread(spin);
    lapwing_cpu_now();
    assert_true(lapwing_memory_rss_bytes() > 0);
    stopping = true;
    join_thread(spinner);
    check_still_open();
    await_child(start_child(check_still_open));
}

#ifdef CAN_FILTER_CALLS

static void refuse_call(unsigned number)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {LENGTH(rules), rules};
    assert_int_equal(prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L), 0);
    /* An emulator has no filters. */
    assert_true(prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter) == 0 || errno == EINVAL);
}

static int count_descriptors(void)
{
    int count = 0;
    for (int file = 0; file < 256; file++)
        count += fcntl(file, F_GETFD) >= 0;
    return count;
}

static void check_readings_open_nothing(void)
{
    struct stat status;
    bool library_can_ask = fstat(STDERR_FILENO, &status) == 0;
    lapwing_cpu_mark start = lapwing_cpu_now();
    assert_true(lapwing_memory_rss_bytes() > 0);
    int before = count_descriptors();
    burn();
    assert_true(!since(start).system_unknown || !library_can_ask);
    assert_true(lapwing_memory_rss_bytes() > 0);
    assert_int_equal(count_descriptors(), before);
}

/* A host's filter may allow only the call that its own C library makes. */
static void a_filter_that_refuses_fstat_leaks_no_descriptor(void)
{
    refuse_call(SYS_fstat);
    check_readings_open_nothing();
    refuse_call(SYS_newfstatat);
    check_readings_open_nothing();
}

#endif

static int64_t sought;
static bool was_visited;

static int64_t look_for_thread(int64_t thread)
{
    was_visited |= thread == __atomic_load_n(&sought, __ATOMIC_ACQUIRE);
    return syscall(SYS_tgkill, getpid(), (pid_t)thread, 0);
}

static void announce_and_wait(void)
{
    __atomic_store_n(&sought, lw_os_thread_id(), __ATOMIC_RELEASE);
    while (!stopping)
        sleep_for(100 * MICROSECOND);
}

static void a_thread_that_replaces_another_is_seen(void)
{
    lapwing_cpu_now();
    for (int round = 0; round < 20; round++) {
        sought = 0;
        stopping = was_visited = false;
        pthread_t thread = start_thread(announce_and_wait);
        while (!__atomic_load_n(&sought, __ATOMIC_ACQUIRE))
            sleep_for(100 * MICROSECOND);
        lw_kept_threads(look_for_thread);
        assert_true(was_visited);
        stopping = true;
        join_thread(thread);
    }
}

static atomic_int asks;

/* No thread seems to run, as when a hypervisor's stolen time hides a run. */
static int64_t look_for_thread_at_rest(int64_t thread)
{
    return look_for_thread(thread) < 0 ? -1 : 1;
}

static void ask_after_threads(void *unused)
{
    (void)unused;
    lw_kept_threads(look_for_thread_at_rest);
    asks++;
}

static void await_asks(int more)
{
    for (int wanted = asks + more; asks < wanted;)
        sleep_for(100 * MICROSECOND);
}

static void a_ticker_sees_a_new_thread_though_no_clock_has_moved(void)
{
    struct lw_os_ticker *ticker = lw_os_ticker_start(100 * MICROSECOND, ask_after_threads, NULL);
    await_asks(4);
    pthread_t thread = start_thread(announce_and_wait);
    while (!__atomic_load_n(&sought, __ATOMIC_ACQUIRE))
        sleep_for(100 * MICROSECOND);
    await_asks(18);
    lw_os_ticker_stop(ticker);
    stopping = true;
    join_thread(thread);
    assert_true(was_visited);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_CLOCK_TEST(spins_on_one_and_two_threads_read_true),
        REAL_CLOCK_TEST(a_sleep_uses_nothing_and_switches_once),
        REAL_CLOCK_TEST(three_milliseconds_are_enough_for_another_threads_work),
        REAL_CLOCK_TEST(faults_and_written_bytes_are_counted),
        REAL_CLOCK_TEST(the_affinity_is_that_of_all_threads),
        REAL_CLOCK_TEST(marks_that_make_no_interval_are_refused),
        REAL_CLOCK_TEST(the_host_may_take_over_the_kept_descriptors),
        REAL_CLOCK_TEST(the_host_may_open_the_same_files_under_the_same_numbers),
#ifdef CAN_FILTER_CALLS
        REAL_CLOCK_TEST(a_filter_that_refuses_fstat_leaks_no_descriptor),
#endif
        REAL_CLOCK_TEST(a_thread_that_replaces_another_is_seen),
        REAL_CLOCK_TEST(a_ticker_sees_a_new_thread_though_no_clock_has_moved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
