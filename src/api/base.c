#include "os/os.h"

#include <lapwing/base.h>

const char *lapwing_strerror(int code)
{
    static const char *const messages[] = {
        [0] = "success",
        [-LAPWING_ERROR_ARGUMENT] = "invalid argument, or a struct not set up by LAPWING_INIT",
        [-LAPWING_ERROR_MEMORY] = "out of memory",
        [-LAPWING_ERROR_NOT_FOUND] = "not found",
        [-LAPWING_ERROR_IO] = "could not read or write",
        [-LAPWING_ERROR_FORMAT] = "not a recording, or a damaged one",
        [-LAPWING_ERROR_VERSION] = "the recording needs a newer Lapwing",
        [-LAPWING_ERROR_CALLBACK] = "a callback failed",
        [-LAPWING_ERROR_UNAVAILABLE] = "not available here",
    };
    const int count = sizeof messages / sizeof *messages;
    return code <= 0 && code > -count ? messages[-code] : "unknown error";
}

const char *lapwing_version(void)
{
    return LW_VERSION;
}

int64_t lapwing_now_ns(void)
{
    return lw_os_monotonic_ns();
}
