/* Every form of every NVTX call, in a program that does not use Lapwing. Usage: nvtx_forms CASE */
#include "second_copy.h"

#include <nvtx3/nvToolsExt.h>

#include <err.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : errx(1, "line %d: %s", __LINE__, #condition))
#define EVENT(type, member, value)                                     \
    (&(nvtxEventAttributes_t){.version = NVTX_VERSION,                 \
                              .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,   \
                              .messageType = NVTX_MESSAGE_TYPE_##type, \
                              .message.member = (value)})
#define ASCII(text) EVENT(ASCII, ascii, text)
#define WIDE(text) EVENT(UNICODE, unicode, text)
#define REGISTERED(handle) EVENT(REGISTERED, registered, handle)

static void pushes(void)
{
    nvtxInitialize(NULL);
    nvtxNameCategoryA(1, "ignored");
    nvtxDomainHandle_t net = nvtxDomainCreateA("net"), disk = nvtxDomainCreateW(L"d\u00efsk");
    char buffer[] = "send";
    nvtxStringHandle_t send = nvtxDomainRegisterStringA(net, buffer);
    memcpy(buffer, "gone", sizeof buffer);
    for (int i = 0; i < 3; i++) {
        EXPECT(nvtxRangePushA("a") == 0);
        EXPECT(nvtxRangePushW(L"\u00e9\u20ac\U0001f426") == 1);
        EXPECT(nvtxRangePushEx(ASCII("ex")) == 2 && nvtxRangePop() == 2);
        EXPECT(nvtxRangePushEx(WIDE(L"ex")) == 2 && nvtxDomainRangePop(NULL) == 2);
        EXPECT(nvtxRangePushEx(REGISTERED(nvtxDomainRegisterStringW(NULL, L"ex"))) == 2);
        EXPECT(nvtxRangePop() == 2);
        EXPECT(nvtxRangePop() == 1);
        EXPECT(nvtxDomainRangePushEx(net, REGISTERED(send)) == 0);
        EXPECT(nvtxDomainRangePushEx(disk, ASCII("send")) == 0 && nvtxDomainRangePop(disk) == 0);
        EXPECT(nvtxDomainRangePushEx(net, ASCII("send")) == 1 && nvtxDomainRangePop(net) == 1);
        EXPECT(nvtxDomainRangePop(net) == 0 && nvtxRangePop() == 0);
    }
    nvtxDomainDestroy(net);
}

static void odd_names(void)
{
    static wchar_t long_name[5000];
    wmemset(long_name, 0x20ac, 4999);
    EXPECT(nvtxRangePushA(NULL) == 0 && nvtxRangePop() == 0);
    EXPECT(nvtxRangePushW(NULL) == 0 && nvtxRangePop() == 0);
    EXPECT(nvtxRangePushEx(NULL) == 0 && nvtxRangePop() == 0);
    EXPECT(nvtxRangePushEx(&(nvtxEventAttributes_t){0}) == 0 && nvtxRangePop() == 0);
    EXPECT(nvtxRangePushEx(REGISTERED(NULL)) == 0 && nvtxRangePop() == 0);
    EXPECT(nvtxRangePushW((const wchar_t[]){0xd800, 0x110000, 0}) == 0 && nvtxRangePop() == 0);
    EXPECT(nvtxRangePushW(L"one \u0141 among many others") == 0 && nvtxRangePop() == 0);
    nvtxDomainHandle_t domain = nvtxDomainCreateW(long_name);
    EXPECT(nvtxDomainRangePushEx(domain, WIDE(long_name)) == 0 && nvtxDomainRangePop(domain) == 0);
}

static void *end_range(void *id)
{
    nvtxRangeEnd(*(nvtxRangeId_t *)id);
    return NULL;
}

static void spans_and_marks(void)
{
    nvtxDomainHandle_t net = nvtxDomainCreateA("net");
    nvtxRangeId_t first = nvtxRangeStartA("load"), second = nvtxRangeStartW(L"load");
    nvtxRangeId_t third = nvtxDomainRangeStartEx(net, ASCII("load"));
    EXPECT(first && second && first != second);
    usleep(20000);
    pthread_t thread;
    pthread_create(&thread, NULL, end_range, &first);
    pthread_join(thread, NULL);
    nvtxRangeStartEx(ASCII("never ended"));
    nvtxRangeEnd(first); /* Stale, though its slot is in use again. */
    nvtxRangeEnd(123456789);
    nvtxRangeEnd(0);
    nvtxRangeEnd(second);
    nvtxDomainRangeEnd(net, third);
    nvtxMarkA("tick");
    nvtxMarkW(L"tick");
    nvtxMarkEx(ASCII("tick"));
    nvtxDomainMarkEx(net, REGISTERED(nvtxDomainRegisterStringA(net, "tick")));
}

static void *start_and_end_many(void *unused)
{
    for (int i = 0; i < 50000; i++) {
        nvtxRangeId_t first = nvtxRangeStartA("busy"), second = nvtxRangeStartA("busy");
        nvtxRangeEnd(first);
        nvtxRangeEnd(second);
    }
    return unused;
}

static void many_spans(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, start_and_end_many, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < 70000; i++)
        nvtxRangeStartA("leaked");
    nvtxRangeEnd(nvtxRangeStartA("dropped"));
}

static pthread_barrier_t meeting;
static uint32_t other_id;

static void *name_itself(void *unused)
{
    nvtxNameOsThreadW((uint32_t)pthread_self(), L"named before its first range");
    nvtxRangePushA("early");
    nvtxRangePop();
    return unused;
}

static void *await_name(void *unused)
{
    nvtxRangePushA("late");
    other_id = (uint32_t)gettid();
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    nvtxRangePop();
    return unused;
}

static void thread_names(void)
{
    pthread_t early, late;
    pthread_barrier_init(&meeting, NULL, 2);
    pthread_create(&early, NULL, name_itself, NULL);
    pthread_create(&late, NULL, await_name, NULL);
    pthread_barrier_wait(&meeting);
    nvtxNameOsThreadA(other_id, "named by another");
    pthread_barrier_wait(&meeting);
    pthread_join(early, NULL);
    pthread_join(late, NULL);
    nvtxRangePushA("main");
    nvtxRangePop();
    nvtxNameOsThreadA((uint32_t)gettid(), "named last");
    char kernel_name[16];
    pthread_getname_np(pthread_self(), kernel_name, sizeof kernel_name);
    EXPECT(strcmp(kernel_name, "nvtx_forms") == 0);
}

static void copies(void)
{
    EXPECT(second_copy_tables() != &NVTX_VERSIONED_IDENTIFIER(nvtxGlobals));
    EXPECT(nvtxRangePushA("program") == 0 && second_copy_push(NULL, "library") == 1);
    EXPECT(second_copy_push("net", "send") == 0);
    EXPECT(nvtxDomainRangePop(nvtxDomainCreateA("net")) == 0);
    EXPECT(nvtxRangePop() == 1 && second_copy_pop() == 0);
}

static void forks(void)
{
    nvtxDomainHandle_t net = nvtxDomainCreateA("net");
    nvtxStringHandle_t send = nvtxDomainRegisterStringA(net, "send");
    nvtxRangePushA("parent");
    pid_t child = fork();
    EXPECT(nvtxRangePushA("both") == 1);
    EXPECT(nvtxDomainRangePushEx(net, REGISTERED(send)) == 0 && nvtxDomainRangePop(net) == 0);
    EXPECT(nvtxRangePop() == 1);
    EXPECT(nvtxRangePop() == 0);
    if (!child)
        _exit(0);
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

static void deep(void)
{
    for (int level = 0; level < 3000; level++)
        EXPECT(nvtxRangePushA("deep") == level);
    for (int level = 3000; level-- > 0;)
        EXPECT(nvtxRangePop() == level);
    EXPECT(nvtxRangePushA("after") == 0 && nvtxRangePop() == 0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"pushes", pushes},
                 {"odd_names", odd_names},
                 {"spans_and_marks", spans_and_marks},
                 {"many_spans", many_spans},
                 {"thread_names", thread_names},
                 {"copies", copies},
                 {"forks", forks},
                 {"deep", deep}};
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    errx(2, "no such case");
}
