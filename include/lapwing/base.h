/* The version, error codes and conventions that every other header shares. */
#ifndef LAPWING_BASE_H
#define LAPWING_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LAPWING_VERSION_MAJOR 0
#define LAPWING_VERSION_MINOR 1
#define LAPWING_VERSION_PATCH 0

#if defined(__has_attribute) && defined(__ELF__)
#if __has_attribute(noplt)
#define LAPWING_API __attribute__((visibility("default"), noplt))
#endif
#endif
#ifdef _WIN32
#define LAPWING_DATA /* MinGW's linker imports from a DLL without being told. */
#else
#define LAPWING_DATA __attribute__((visibility("default")))
#endif
#ifndef LAPWING_API
#define LAPWING_API LAPWING_DATA
#endif

/* With LAPWING_DISABLE these calls do nothing, and need no library. */
#ifdef LAPWING_DISABLE
#define LAPWING_OPTIONAL_API __attribute__((unused)) static inline
#else
#define LAPWING_OPTIONAL_API LAPWING_API
#endif

#ifdef __cplusplus
#define LAPWING_NULL_ nullptr
#else
#define LAPWING_NULL_ NULL
#endif

/* An integer figure that could not be measured. A floating-point one is NaN. */
#define LAPWING_UNKNOWN (-1)

/* Option and result structs begin with their own size, so that later releases can extend them:
 *     lapwing_phase_options options = LAPWING_INIT(lapwing_phase_options);
 * Every other field starts as zero, which is its default. */
#ifdef __cplusplus
template <typename Struct> inline Struct lapwing_sized_()
{
    Struct value = Struct();
    value.size = sizeof value;
    return value;
}
#define LAPWING_INIT(type) lapwing_sized_<type>()
#else
#define LAPWING_INIT(type)   \
    {                        \
        .size = sizeof(type) \
    }
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A call that can fail returns 0 or one of these. */
enum lapwing_error {
    LAPWING_ERROR_ARGUMENT = -1,
    LAPWING_ERROR_MEMORY = -2,
    LAPWING_ERROR_NOT_FOUND = -3,
    LAPWING_ERROR_IO = -4,
    LAPWING_ERROR_FORMAT = -5,
    LAPWING_ERROR_VERSION = -6,
    LAPWING_ERROR_CALLBACK = -7,
    LAPWING_ERROR_UNAVAILABLE = -8
};

/* A static description of any return code. */
LAPWING_API const char *lapwing_strerror(int code);

/* The running library's version, such as "0.1.0". */
LAPWING_API const char *lapwing_version(void);

/* Monotonic nanoseconds: the clock of every stamp that Lapwing takes or gives.
 * With LAPWING_DISABLE it is always 0. */
LAPWING_OPTIONAL_API int64_t lapwing_now_ns(void);

#ifdef LAPWING_DISABLE
/* clang-format off */
LAPWING_OPTIONAL_API int64_t lapwing_now_ns(void) { return 0; }
/* clang-format on */
#endif

#ifdef __cplusplus
}
#endif

#endif
