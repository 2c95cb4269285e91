/* Usage: nvtx_numbered push|registered|start|mark STEPS */
#include <nvtx3/nvToolsExt.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void call(const char *name)
{
    nvtxRangePushA(name);
    nvtxRangePop();
}

/* As the Python package does. */
static void push_registered(const char *name)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("model");
    const nvtxEventAttributes_t event = {.version = NVTX_VERSION,
                                         .size = sizeof event,
                                         .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                         .message.registered =
                                             nvtxDomainRegisterStringA(domain, name)};
    nvtxDomainRangePushEx(domain, &event);
    call("forward");
    nvtxDomainRangePop(domain);
}

static void step(const char *form, const char *name)
{
    if (strcmp(form, "registered") == 0) {
        push_registered(name);
    } else if (strcmp(form, "start") == 0) {
        nvtxRangeEnd(nvtxRangeStartA(name));
    } else if (strcmp(form, "mark") == 0) {
        nvtxMarkA(name);
    } else {
        nvtxRangePushA(name);
        call("forward");
        nvtxRangePop();
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    for (long number = 0, steps = strtol(argv[2], NULL, 10); number < steps; number++) {
        char name[32];
        snprintf(name, sizeof name, "step %ld", number);
        step(argv[1], name);
    }
    call("checkpoint");
    return 0;
}
