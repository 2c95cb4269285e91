/* Hosts that lock their memory, give up their user or their root, or fill their disk. */
#include "host.h"

#include <fcntl.h>
#include <sys/mman.h>

enum {
    NOBODY = 65534,
    WORKERS = 3,
    FANOUT = 26,
    ALLOWANCE_LEFT = 3 << 20
};

/* 676 paths, which are several times a recording's first size. */
static void grow(void)
{
    for (int i = 0; i < FANOUT * FANOUT; i++) {
        char outer[] = {(char)('A' + i / FANOUT), '\0'}, inner[] = {(char)('a' + i % FANOUT), '\0'};
        LAPWING_SCOPE_DYNAMIC(outer);
        call(inner);
    }
}

static void lock_memory(void)
{
    CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
}

static void lock_after_a_scope(void)
{
    call("first");
    lock_memory();
    grow();
    print_json();
}

/* The timeline outgrows the whole allowance. */
static void lock_before_a_scope(void)
{
    lock_memory();
    call("first");
    grow();
    CHECK(lapwing_timeline_start(0) == 0);
    for (int i = 0; i < 1000000; i++)
        call("first");
    void *left =
        mmap(NULL, ALLOWANCE_LEFT, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(left != MAP_FAILED);
    munmap(left, ALLOWANCE_LEFT); /* The report needs more memory the more the times vary. */
    print_json();
}

static void become_nobody(void)
{
    CHECK(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
}

static void enter_jail(void)
{
    CHECK(chroot("jail") == 0 && chdir("/") == 0);
}

static void grow_in_workers(void (*confine)(void))
{
    for (int i = 0; i < WORKERS; i++) {
        pid_t child = fork_child();
        if (!child) {
            confine();
            grow();
            _exit(0);
        }
        await_child(child);
    }
}

static void stay(void)
{
}

static void user_after_a_scope(void)
{
    call("first");
    become_nobody();
    grow();
}

static void user_before_a_scope(void)
{
    become_nobody();
    grow();
}

static void user_in_workers(void)
{
    grow_in_workers(become_nobody);
}

static void user_before_workers(void)
{
    become_nobody();
    grow_in_workers(stay);
}

static void user_after_closing_all(void)
{
    for (int file = STDERR_FILENO + 1; file < 100; file++)
        close(file);
    grow_in_workers(become_nobody);
}

static void root_after_a_scope(void)
{
    call("first");
    enter_jail();
    grow();
    capture();
}

static void root_in_workers(void)
{
    grow_in_workers(enter_jail);
}

static void no_way_out_of_jail(void)
{
    enter_jail();
    become_nobody();
    grow();
    for (int file = STDERR_FILENO + 1; file < 100; file++)
        CHECK(openat(file, "../..", O_PATH) < 0);
}

static void fill(const char *path)
{
    static char block[1 << 16];
    memset(block, 1, sizeof block);
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    for (size_t bytes = sizeof block; bytes >= 4096; bytes /= 2) {
        while (write(file, block, bytes) > 0) {
        }
        CHECK(errno == ENOSPC);
    }
    close(file);
}

/* Each sync writes the recording back, so that the next call must fault its page in again. */
static void fill_the_disk(void)
{
    grow();
    int disk = open("disk", O_RDONLY);
    for (int round = 0; round < 3; round++) {
        syncfs(disk);
        fill("disk/filler");
        syncfs(disk);
        fill("disk/filler");
        grow();
    }
    print_json();
}

SCENARIOS(SCENARIO(grow), SCENARIO(lock_after_a_scope), SCENARIO(lock_before_a_scope),
          SCENARIO(user_after_a_scope), SCENARIO(user_before_a_scope), SCENARIO(user_in_workers),
          SCENARIO(user_before_workers), SCENARIO(user_after_closing_all),
          SCENARIO(root_after_a_scope), SCENARIO(root_in_workers), SCENARIO(no_way_out_of_jail),
          SCENARIO(fill_the_disk))
