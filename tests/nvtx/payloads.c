/* NVTX's payload extension, in a program that does not use Lapwing. Usage: nvtx_payloads CASE */
#include <nvtx3/nvToolsExtCounters.h>
#include <nvtx3/nvToolsExtPayload.h>

#include <err.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : errx(1, "line %d: %s", __LINE__, #condition))
#define FLAG(name) NVTX_PAYLOAD_ENTRY_FLAG_##name
#define FIELD(name) NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_##name
#define ENTRY(bits, kind, ...)                                               \
    {                                                                        \
        .flags = (bits), .type = NVTX_PAYLOAD_ENTRY_TYPE_##kind, __VA_ARGS__ \
    }
#define PLAIN(kind) ENTRY(0, kind, .offset = 0)
#define MESSAGE(bits, kind, detail) \
    ENTRY(FLAG(EVENT_MESSAGE) | (bits), kind, .arrayOrUnionDetail = (detail))
#define SCHEMA(...)                                                                              \
    ((nvtxPayloadSchemaAttr_t){.fieldMask = FIELD(TYPE) | FIELD(ENTRIES) | FIELD(NUM_ENTRIES),   \
                               .type = NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC,                         \
                               .entries = (const nvtxPayloadSchemaEntry_t[]){__VA_ARGS__},       \
                               .numEntries = sizeof((nvtxPayloadSchemaEntry_t[]){__VA_ARGS__}) / \
                                             sizeof(nvtxPayloadSchemaEntry_t)})

static nvtxDomainHandle_t domain;

static nvtxPayloadData_t describe(nvtxPayloadSchemaAttr_t schema, const void *bytes, size_t size)
{
    uint64_t id = nvtxPayloadSchemaRegister(domain, &schema);
    EXPECT(id != 0);
    return (nvtxPayloadData_t){id, size, bytes};
}

static nvtxPayloadData_t text(const char *message)
{
    return describe(SCHEMA(MESSAGE(FLAG(ARRAY_ZERO_TERMINATED), CSTRING, 0)), message, SIZE_MAX);
}

static void push_and_pop(nvtxPayloadData_t payload)
{
    EXPECT(nvtxRangePushPayload(domain, &payload, 1) == 0);
    EXPECT(nvtxRangePopPayload(domain, NULL, 0) == 0);
}

static int push_registered(const char *name)
{
    const nvtxEventAttributes_t event = {.version = NVTX_VERSION,
                                         .size = sizeof event,
                                         .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                         .message.registered =
                                             nvtxDomainRegisterStringA(domain, name)};
    return nvtxDomainRangePushEx(domain, &event);
}

/* NCCL knows a communicator's hash only once it is set up, and so sends it with the pop. */
static void like_nccl(void)
{
    domain = nvtxDomainCreateA("NCCL");
    const uint64_t hash = 7;
    const nvtxPayloadData_t payload = describe(SCHEMA(PLAIN(UINT64)), &hash, sizeof hash);
    EXPECT(push_registered("ncclCommInitRank") == 0);
    EXPECT(nvtxRangePopPayload(domain, &payload, 1) == 0);
    for (int i = 0; i < 3; i++) {
        EXPECT(nvtxRangePushA("step") == 0 && push_registered("ncclAllReduce") == 0);
        EXPECT(nvtxDomainRangePop(domain) == 0 && nvtxRangePop() == 0);
    }
}

/* Each call of the extension pairs with its own partner, and with the core's. */
static void calls(void)
{
    domain = nvtxDomainCreateA("io");
    const nvtxPayloadData_t read = text("read"), both[] = {text("overridden"), read};
    EXPECT(nvtxDomainIsEnabled(domain));
    EXPECT(nvtxRangePushPayload(domain, both, 2) == 0 &&
           nvtxRangePushPayload(domain, &read, 1) == 1);
    EXPECT(nvtxDomainRangePop(domain) == 1 && nvtxRangePopPayload(domain, &read, 1) == 0);
    nvtxRangeEndPayload(domain, nvtxRangeStartPayload(domain, &read, 1), NULL, 0);
    nvtxDomainRangeEnd(domain, nvtxRangeStartPayload(domain, &read, 1));
    nvtxRangeEndPayload(NULL, nvtxRangeStartA("core"), &read, 1);
    nvtxMarkPayload(domain, &read, 1);
    nvtxEventAttributes_t event = {.version = NVTX_VERSION, .size = sizeof event};
    nvtxPayloadMark(domain, &event, read.schemaId, "attached", SIZE_MAX);
    nvtxCounterSampleInt64(domain, 1, 1);
}

/* A message follows a value of each of C's types, at the offset that NVTX's own table gives. */
static void after_each_type(void)
{
    const nvtxPayloadEntryTypeInfo_t *types = NVTX_EXT_PAYLOAD_VERSIONED_ID(nvtxExtPayloadTypeInfo);
    for (uint64_t type = 1; type <= NVTX_PAYLOAD_ENTRY_TYPE_WCHAR; type++) {
        char bytes[64];
        memset(bytes, '?', sizeof bytes);
        memcpy(bytes + types[type].align + types[type].size, "after a value", 14);
        push_and_pop(describe(SCHEMA(PLAIN(CHAR), {.type = type}, MESSAGE(0, CSTRING, 16)), bytes,
                              sizeof bytes));
    }
}

static void layouts(void)
{
    const struct {
        uint32_t color;
        const char *text;
    } pointer = {1, "pointer"}, counted = {7, "counted, not ended"};
    push_and_pop(describe(SCHEMA(PLAIN(COLOR_ARGB), MESSAGE(FLAG(POINTER), CSTRING_UTF8, 0)),
                          &pointer, sizeof pointer));
    push_and_pop(describe(
        SCHEMA(PLAIN(UINT32), MESSAGE(FLAG(POINTER) | FLAG(ARRAY_LENGTH_INDEX), CSTRING, 0)),
        &counted, sizeof counted));
    nvtxStringHandle_t handle = nvtxDomainRegisterStringA(domain, "registered");
    push_and_pop(describe(SCHEMA(MESSAGE(0, NVTX_REGISTERED_STRING_HANDLE, 0)),
                          (const void *)&handle, sizeof(void *)));
    push_and_pop(describe(SCHEMA(MESSAGE(0, CSTRING, 5)), "fixed, not ended", 16));
    push_and_pop(describe(SCHEMA(MESSAGE(0, CSTRING, 32)), "short payload", 5));
    push_and_pop(
        describe(SCHEMA(ENTRY(FLAG(EVENT_MESSAGE), CSTRING, .arrayOrUnionDetail = 8, .offset = 3)),
                 "at offset", 10));
    push_and_pop(describe(SCHEMA(ENTRY(FLAG(ARRAY_FIXED_SIZE), INT16, .arrayOrUnionDetail = 3),
                                 MESSAGE(0, CSTRING, 8)),
                          "after array", 12));

    nvtxPayloadSchemaAttr_t packed = SCHEMA(PLAIN(CHAR), PLAIN(INT32), MESSAGE(0, CSTRING, 8));
    packed.fieldMask |= FIELD(ALIGNMENT) | FIELD(SCHEMA_ID);
    packed.packAlign = 1;
    packed.schemaId = NVTX_PAYLOAD_SCHEMA_ID_STATIC_START;
    const nvtxPayloadData_t payload = describe(packed, "12345packed", 12);
    EXPECT(payload.schemaId == NVTX_PAYLOAD_SCHEMA_ID_STATIC_START);
    push_and_pop(payload);
    after_each_type();
    domain = nvtxDomainCreateA("without that schema");
    push_and_pop(payload);
}

/* Each still opens a range, so that its pop closes no other. */
static void no_message(void)
{
    const char *none = NULL;
    EXPECT(nvtxPayloadSchemaRegister(domain, NULL) == 0);
    EXPECT(nvtxRangePushPayload(domain, NULL, 1) == 0 && nvtxRangePop() == 0);
    push_and_pop((nvtxPayloadData_t){NVTX_TYPE_PAYLOAD_SCHEMA_RAW, 3, "raw"});
    push_and_pop(text(NULL));
    push_and_pop(
        describe(SCHEMA(MESSAGE(FLAG(POINTER), CSTRING, 0)), (const void *)&none, sizeof none));
    push_and_pop(describe(SCHEMA(MESSAGE(FLAG(POINTER), CSTRING, 0)), "cut", 4));
    push_and_pop(describe(
        SCHEMA(ENTRY(FLAG(ARRAY_ZERO_TERMINATED), CSTRING, .offset = 0), MESSAGE(0, CSTRING, 2)),
        "a\0b", 4));
    EXPECT(nvtxRangePopPayload(domain, NULL, 0) == -1);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"like_nccl", like_nccl},
                 {"calls", calls},
                 {"layouts", layouts},
                 {"no_message", no_message}};
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    errx(2, "no such case");
}
