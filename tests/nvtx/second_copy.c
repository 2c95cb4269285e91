#include "second_copy.h"

#include <nvtx3/nvToolsExt.h>

int second_copy_push(const char *domain, const char *name)
{
    const nvtxEventAttributes_t event = {.version = NVTX_VERSION,
                                         .size = sizeof event,
                                         .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                         .message.ascii = name};
    return nvtxDomainRangePushEx(domain ? nvtxDomainCreateA(domain) : NULL, &event);
}

int second_copy_pop(void)
{
    return nvtxRangePop();
}

const void *second_copy_tables(void)
{
    return &NVTX_VERSIONED_IDENTIFIER(nvtxGlobals);
}
