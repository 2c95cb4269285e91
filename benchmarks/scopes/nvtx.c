/* Pushes and pops through NVTX's own headers, as an unmodified program makes them. */
#include "case.h"

#include <nvtx3/nvToolsExt.h>

#include <stdio.h>

enum {
    SIBLINGS = 200
};

uint64_t bench_nvtx_ascii(uint64_t scopes)
{
    for (uint64_t i = 0; i < scopes; i++) {
        nvtxRangePushA("layer.0.attention");
        nvtxRangePop();
    }
    return scopes;
}

uint64_t bench_nvtx_wide(uint64_t scopes)
{
    for (uint64_t i = 0; i < scopes; i++) {
        nvtxRangePushW(L"layer.0.attention");
        nvtxRangePop();
    }
    return scopes;
}

uint64_t bench_nvtx_registered(uint64_t scopes)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("engine");
    const nvtxEventAttributes_t event = {
        .version = NVTX_VERSION,
        .size = sizeof event,
        .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
        .message.registered = nvtxDomainRegisterStringA(domain, "layer.0.attention")};
    for (uint64_t i = 0; i < scopes; i++) {
        nvtxDomainRangePushEx(domain, &event);
        nvtxDomainRangePop(domain);
    }
    return scopes;
}

uint64_t bench_nvtx_nested(uint64_t scopes)
{
    static char names[SIBLINGS][24];
    for (int i = 0; i < SIBLINGS && !*names[i]; i++)
        snprintf(names[i], sizeof names[i], "layer.%d.attention", i);
    nvtxDomainHandle_t domain = nvtxDomainCreateA("engine");
    nvtxEventAttributes_t event = {
        .version = NVTX_VERSION, .size = sizeof event, .messageType = NVTX_MESSAGE_TYPE_ASCII};
    uint64_t done = 0;
    for (; done < scopes; done += SIBLINGS + 1) {
        nvtxRangePushA("parent");
        for (int i = 0; i < SIBLINGS; i++) {
            event.message.ascii = names[i];
            nvtxDomainRangePushEx(domain, &event);
            nvtxDomainRangePop(domain);
        }
        nvtxRangePop();
    }
    return done;
}
