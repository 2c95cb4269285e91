/* NVTX's entry points, and its calls in each of their forms. A domain's handle and a registered
 * string's are both interned texts, so equal names are one domain, and none needs destroying. */
#include "abi.h"
#include "adapter.h"
#include "schemas.h"

#include <pthread.h>

const struct lw_range_calls *lw_nvtx_recorder;

typedef const lapwing_stat *handle;
typedef const struct lw_nvtx_attributes *attributes;

static const char *text_or_unnamed(const char *text)
{
    return text ? text : "(unnamed)";
}

typedef const struct lw_nvtx_payload *payloads;

static inline struct lw_range_name name_in_payloads(handle domain, payloads list, size_t count,
                                                    struct lw_nvtx_utf8 *utf8)
{
    struct lw_nvtx_message found =
        lw_nvtx_find_message(domain, list, count, utf8->text, sizeof utf8->text);
    return (struct lw_range_name){domain, found.registered, text_or_unnamed(found.text)};
}

static inline struct lw_range_name name_of(handle domain, attributes event,
                                           struct lw_nvtx_utf8 *utf8)
{
    /* A struct that is too short has no message. Programs that leave its size 0 mean this one. */
    bool is_whole = event && (event->size >= sizeof *event || event->size == 0);
    int32_t type = is_whole && event->message ? event->message_type : 0;
    if (type == LW_NVTX_REGISTERED)
        return (struct lw_range_name){domain, event->message, NULL};
    if (type == LW_NVTX_ASCII)
        return (struct lw_range_name){domain, NULL, event->message};
    if (type == LW_NVTX_WIDE)
        return (struct lw_range_name){domain, NULL, lw_nvtx_narrow(event->message, utf8)};
    if (is_whole && event->payload_type == LW_NVTX_PAYLOAD_LIST && event->payload_count > 0)
        return name_in_payloads(domain, (payloads)(uintptr_t)event->payload,
                                (size_t)event->payload_count, utf8);
    return (struct lw_range_name){domain, NULL, text_or_unnamed(NULL)};
}

static void record_mark(const struct lw_range_name *name)
{
    lw_nvtx_recorder->mark("NVTX marks", name);
}

/* Defines a call's five forms. `give` is `return`, or nothing. */
#define FORMS(type, give, stem, record)                                                 \
    static type stem##_in_domain(handle domain, attributes event)                       \
    {                                                                                   \
        struct lw_nvtx_utf8 utf8;                                                       \
        const struct lw_range_name name = name_of(domain, event, &utf8);                \
        give record(&name);                                                             \
    }                                                                                   \
    static type stem##_ex(attributes event)                                             \
    {                                                                                   \
        give stem##_in_domain(NULL, event);                                             \
    }                                                                                   \
    static type stem##_ascii(const char *text)                                          \
    {                                                                                   \
        give record(&(struct lw_range_name){.text = text_or_unnamed(text)});            \
    }                                                                                   \
    static type stem##_wide(const wchar_t *wide)                                        \
    {                                                                                   \
        struct lw_nvtx_utf8 utf8;                                                       \
        give stem##_ascii(lw_nvtx_narrow(wide, &utf8));                                 \
    }                                                                                   \
    static type stem##_payload(handle domain, payloads list, size_t count)              \
    {                                                                                   \
        struct lw_nvtx_utf8 utf8;                                                       \
        const struct lw_range_name name = name_in_payloads(domain, list, count, &utf8); \
        give record(&name);                                                             \
    }

FORMS(void, , mark, record_mark)
FORMS(uint64_t, return, start, lw_nvtx_start)
FORMS(int, return, push, lw_nvtx_push)

static int pop(void)
{
    return lw_nvtx_pop(NULL);
}

static void end_in_domain(handle domain, uint64_t id)
{
    (void)domain;
    lw_nvtx_end(id);
}

static int pop_payload(handle domain, payloads list, size_t count)
{
    (void)list, (void)count;
    return lw_nvtx_pop(domain);
}

static void end_payload(handle domain, uint64_t id, payloads list, size_t count)
{
    (void)list, (void)count;
    end_in_domain(domain, id);
}

static handle intern_ascii(const char *text)
{
    return text ? lw_nvtx_recorder->intern(text) : NULL;
}

static handle intern_wide(const wchar_t *wide)
{
    struct lw_nvtx_utf8 utf8;
    return intern_ascii(lw_nvtx_narrow(wide, &utf8));
}

static handle register_ascii(handle domain, const char *text)
{
    (void)domain;
    return text ? lw_nvtx_recorder->intern_message(text) : NULL;
}

static handle register_wide(handle domain, const wchar_t *wide)
{
    struct lw_nvtx_utf8 utf8;
    return register_ascii(domain, lw_nvtx_narrow(wide, &utf8));
}

/* NVTX asks for the kernel's id, but many programs give their own pthread_t. */
static void name_thread_ascii(uint32_t id, const char *name)
{
    if (name)
        lw_nvtx_recorder->name_thread(id == (uint32_t)(uintptr_t)pthread_self() ? 0 : id, name);
}

static void name_thread_wide(uint32_t id, const wchar_t *wide)
{
    struct lw_nvtx_utf8 utf8;
    name_thread_ascii(id, lw_nvtx_narrow(wide, &utf8));
}

#define CALL(number, function) [LW_NVTX_##number] = (lw_nvtx_function)(function)

static const lw_nvtx_function core[] = {
    CALL(MARK_EX, mark_ex),
    CALL(MARK_A, mark_ascii),
    CALL(MARK_W, mark_wide),
    CALL(START_EX, start_ex),
    CALL(START_A, start_ascii),
    CALL(START_W, start_wide),
    CALL(END, lw_nvtx_end),
    CALL(PUSH_EX, push_ex),
    CALL(PUSH_A, push_ascii),
    CALL(PUSH_W, push_wide),
    CALL(POP, pop),
    CALL(NAME_THREAD_A, name_thread_ascii),
    CALL(NAME_THREAD_W, name_thread_wide),
};

static const lw_nvtx_function core2[] = {
    CALL(DOMAIN_MARK, mark_in_domain),  CALL(DOMAIN_START, start_in_domain),
    CALL(DOMAIN_END, end_in_domain),    CALL(DOMAIN_PUSH, push_in_domain),
    CALL(DOMAIN_POP, lw_nvtx_pop),      CALL(REGISTER_A, register_ascii),
    CALL(REGISTER_W, register_wide),    CALL(DOMAIN_CREATE_A, intern_ascii),
    CALL(DOMAIN_CREATE_W, intern_wide),
};

static const lw_nvtx_function payload[] = {
    CALL(SCHEMA_REGISTER, lw_nvtx_add_schema), CALL(PAYLOAD_MARK, mark_payload),
    CALL(PAYLOAD_PUSH, push_payload),          CALL(PAYLOAD_POP, pop_payload),
    CALL(PAYLOAD_START, start_payload),        CALL(PAYLOAD_END, end_payload),
};

/* NVTX makes each call that is not filled in do nothing. */
static void fill(const struct lw_nvtx_callbacks *callbacks, int module,
                 const lw_nvtx_function *ours, size_t our_count)
{
    lw_nvtx_function **places;
    unsigned count;
    if (!callbacks->get_module(module, &places, &count))
        return;
    for (size_t i = 0; i < our_count && i < count; i++)
        if (ours[i] && places[i])
            *places[i] = ours[i];
}

static void connect_to_library(void)
{
    lw_nvtx_recorder = lapwing_private_range_calls(LW_VERSION);
}

static bool is_recording(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, connect_to_library);
    return lw_nvtx_recorder != NULL;
}

int InitializeInjectionNvtx2(lw_nvtx_get_table *get_table)
{
    const struct lw_nvtx_callbacks *callbacks = get_table(LW_NVTX_CALLBACKS_TABLE);
    if (!is_recording() || !callbacks || callbacks->size < sizeof *callbacks)
        return 0;
    fill(callbacks, LW_NVTX_MODULE_CORE, core, sizeof core / sizeof *core);
    fill(callbacks, LW_NVTX_MODULE_CORE2, core2, sizeof core2 / sizeof *core2);
    return 1;
}

/* The other extensions, for memory and counters, open and close no range. */
int InitializeInjectionNvtxExtension(struct lw_nvtx_extension *extension)
{
    if (!is_recording() || extension->id != LW_NVTX_EXTENSION_PAYLOAD ||
        extension->version >> 8 != LW_NVTX_PAYLOAD_MAJOR || !extension->segment_count)
        return 0;
    const struct lw_nvtx_segment *segment = extension->segments;
    for (size_t i = 0; i < sizeof payload / sizeof *payload && i < segment->slot_count; i++)
        if (payload[i])
            segment->slots[i] = (intptr_t)payload[i];
    return 1;
}
