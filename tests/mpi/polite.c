/* Preloaded into launchers and ranks. It keeps their sockets on loopback, where both MPIs would
 * listen on every interface, and has a waiting rank sleep, so that four fit on two busy cores. */
#include <dlfcn.h>
#include <netinet/in.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

unsigned ucp_worker_progress(void *worker);

static void doze(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
}

/* Open MPI calls this while it waits, given mpi_yield_when_idle. */
int sched_yield(void)
{
    doze();
    return 0;
}

/* MPICH polls this while it waits. */
unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*progress)(void *);
    if (!progress)
        *(void **)&progress = dlsym(dlopen("libucp.so.0", RTLD_LAZY), "ucp_worker_progress");
    unsigned events = progress(worker);
    if (!events)
        doze();
    return events;
}

int bind(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
    union {
        struct sockaddr_storage any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
    } local = {0};
    memcpy(&local, addr.__sockaddr__, len < sizeof local ? len : sizeof local);
    if (local.any.ss_family == AF_INET)
        local.four.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    if (local.any.ss_family == AF_INET6)
        local.six.sin6_addr = in6addr_loopback;
    return (int)syscall(SYS_bind, fd, &local, len);
}
