/* The agent's end of the memory that it shares with the launcher. */
#include "adapters/stacks/agent.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The program may change its environment before it forks. */
static char path[64], name[64];

static bool read_setting(void)
{
    static const char prefix[] = EXCHANGE_SETTING "=";
    for (char **entry = environ; !*path && entry && *entry; entry++) {
        if (strncmp(*entry, prefix, sizeof prefix - 1) != 0)
            continue;
        const char *value = *entry + sizeof prefix - 1, *space = strchr(value, ' ');
        if (!space || space - value >= (long)sizeof path || strlen(space) >= sizeof name)
            return false;
        memcpy(path, value, (size_t)(space - value));
        memcpy(name, space + 1, strlen(space + 1) + 1);
    }
    return *path;
}

/* Once the launcher has gone, the path may lead to any file of another process. */
static int open_exchange(void)
{
    char target[128] = "";
    if (!read_setting() ||
        agent_call(SYS_readlink, (long)path, (long)target, sizeof target - 1, 0) < 0 ||
        !strstr(target, name))
        return -1;
    return (int)agent_call(SYS_open, (long)path, O_RDWR | O_CLOEXEC | O_NOCTTY, 0, 0);
}

static void *map(int descriptor, uint64_t offset, uint64_t bytes)
{
    void *place = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)offset);
    if (place == MAP_FAILED)
        return NULL;
    madvise(place, bytes, MADV_DONTDUMP);
    return place;
}

/* In another namespace, our ids would mean other processes to the launcher. */
static bool shares_pids(void)
{
    struct stat status = {0};
    agent_call(SYS_stat, (long)"/proc/self/ns/pid", (long)&status, 0, 0);
    return status.st_ino == agent.table->pid_namespace;
}

static struct lane *claim(int descriptor)
{
    struct exchange_table *table = agent.table;
    int32_t pid = (int32_t)agent_call(SYS_getpid, 0, 0, 0, 0);
    for (uint32_t i = 0; i < table->lane_count && i < MOST_LANES; i++) {
        int32_t nobody = 0;
        if (LW_LOAD(table->owners[i]) ||
            !__atomic_compare_exchange_n(&table->owners[i], &nobody, pid, false, __ATOMIC_ACQUIRE,
                                         __ATOMIC_RELAXED))
            continue;
        for (uint32_t used = LW_LOAD(table->lanes_used); used <= i;)
            __atomic_compare_exchange_n(&table->lanes_used, &used, i + 1, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED);
        struct lane *lane =
            map(descriptor, EXCHANGE_TABLE_BYTES + i * agent.lane_bytes, agent.lane_bytes);
        if (lane)
            madvise(lane, agent.lane_bytes, MADV_DONTFORK);
        return lane;
    }
    return NULL;
}

struct lane *agent_claim_lane(void)
{
    int descriptor = open_exchange();
    if (descriptor < 0)
        return NULL;
    if (!agent.table && (agent.table = map(descriptor, 0, EXCHANGE_TABLE_BYTES)))
        agent.lane_bytes = agent.table->lane_bytes;
    bool is_open = agent.table && !LW_LOAD(agent.table->is_closed) && shares_pids();
    struct lane *lane = is_open ? claim(descriptor) : NULL;
    agent_call(SYS_close, descriptor, 0, 0, 0);
    return lane;
}

void agent_announce_lane(struct lane *lane)
{
    lane->address = (uintptr_t)lane;
    LW_PUBLISH(lane->claim, __atomic_add_fetch(&agent.table->claims, 1, __ATOMIC_RELAXED));
}

struct message *agent_reserve(size_t bytes)
{
    struct lane *lane = agent.process->lane;
    uint64_t before = LW_LOAD(lane->reserved);
    do {
        if ((before & ~LANE_HALF_BIT) + bytes > lane_half_bytes(agent.lane_bytes))
            return NULL;
    } while (!__atomic_compare_exchange_n(&lane->reserved, &before, before + bytes, true,
                                          __ATOMIC_ACQUIRE, __ATOMIC_RELAXED));
    char *half = lane_half(lane, agent.lane_bytes, before >= LANE_HALF_BIT);
    return (struct message *)(void *)(half + (before & ~LANE_HALF_BIT));
}

void agent_commit(struct message *message)
{
    struct lane *lane = agent.process->lane;
    bool half = (char *)message >= lane_half(lane, agent.lane_bytes, 1);
    __atomic_fetch_add(&lane->committed[half], message->bytes, __ATOMIC_RELEASE);
}

bool agent_send(const struct message *message)
{
    struct message *copy = agent_reserve(message->bytes);
    if (!copy)
        return false;
    memcpy(copy, message, message->bytes);
    agent_commit(copy);
    return true;
}
