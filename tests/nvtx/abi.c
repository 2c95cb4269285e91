/* Holds the adapter's declarations to NVTX's own headers. It only has to compile. */
#include "nvtx/abi.h"

#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtPayload.h>

#include <assert.h>

#define SAME(ours, theirs) static_assert((uint64_t)(LW_NVTX_##ours) == (uint64_t)(theirs), #ours)
#define SAME_SIZE(ours, theirs) \
    static_assert(sizeof(struct lw_nvtx_##ours) == sizeof(theirs), #ours)
#define SAME_FIELD(ours, our_field, theirs, their_field)                                         \
    static_assert(offsetof(struct lw_nvtx_##ours, our_field) == offsetof(theirs, their_field) && \
                      sizeof(((struct lw_nvtx_##ours *)0)->our_field) ==                         \
                          sizeof(((theirs *)0)->their_field),                                    \
                  #ours "." #our_field)

/* NOLINTBEGIN(bugprone-sizeof-expression): the sizes of pointers are meant. */
SAME_SIZE(attributes, nvtxEventAttributes_t);
SAME_FIELD(attributes, size, nvtxEventAttributes_t, size);
SAME_FIELD(attributes, payload_type, nvtxEventAttributes_t, payloadType);
SAME_FIELD(attributes, payload_count, nvtxEventAttributes_t, reserved0);
SAME_FIELD(attributes, payload, nvtxEventAttributes_t, payload);
SAME_FIELD(attributes, message_type, nvtxEventAttributes_t, messageType);
SAME_FIELD(attributes, message, nvtxEventAttributes_t, message);

SAME_SIZE(callbacks, NvtxExportTableCallbacks);
SAME_FIELD(callbacks, get_module, NvtxExportTableCallbacks, GetModuleFunctionTable);

SAME_FIELD(extension, id, nvtxExtModuleInfo_t, moduleId);
SAME_FIELD(extension, version, nvtxExtModuleInfo_t, compatId);
SAME_FIELD(extension, segment_count, nvtxExtModuleInfo_t, segmentsCount);
SAME_FIELD(extension, segments, nvtxExtModuleInfo_t, segments);

SAME_SIZE(segment, nvtxExtModuleSegment_t);
SAME_FIELD(segment, slot_count, nvtxExtModuleSegment_t, slotCount);
SAME_FIELD(segment, slots, nvtxExtModuleSegment_t, functionSlots);

SAME_SIZE(payload, nvtxPayloadData_t);
SAME_FIELD(payload, schema, nvtxPayloadData_t, schemaId);
SAME_FIELD(payload, size, nvtxPayloadData_t, size);
SAME_FIELD(payload, bytes, nvtxPayloadData_t, payload);

SAME_SIZE(entry, nvtxPayloadSchemaEntry_t);
SAME_FIELD(entry, flags, nvtxPayloadSchemaEntry_t, flags);
SAME_FIELD(entry, type, nvtxPayloadSchemaEntry_t, type);
SAME_FIELD(entry, length, nvtxPayloadSchemaEntry_t, arrayOrUnionDetail);
SAME_FIELD(entry, offset, nvtxPayloadSchemaEntry_t, offset);

SAME_FIELD(schema, fields, nvtxPayloadSchemaAttr_t, fieldMask);
SAME_FIELD(schema, type, nvtxPayloadSchemaAttr_t, type);
SAME_FIELD(schema, entries, nvtxPayloadSchemaAttr_t, entries);
SAME_FIELD(schema, entry_count, nvtxPayloadSchemaAttr_t, numEntries);
SAME_FIELD(schema, packing, nvtxPayloadSchemaAttr_t, packAlign);
SAME_FIELD(schema, id, nvtxPayloadSchemaAttr_t, schemaId);
/* NOLINTEND(bugprone-sizeof-expression) */

SAME(ASCII, NVTX_MESSAGE_TYPE_ASCII);
SAME(WIDE, NVTX_MESSAGE_TYPE_UNICODE);
SAME(REGISTERED, NVTX_MESSAGE_TYPE_REGISTERED);
SAME(CALLBACKS_TABLE, NVTX_ETID_CALLBACKS);
SAME(MODULE_CORE, NVTX_CB_MODULE_CORE);
SAME(MODULE_CORE2, NVTX_CB_MODULE_CORE2);
SAME(EXTENSION_PAYLOAD, NVTX_EXT_PAYLOAD_MODULEID);
SAME(PAYLOAD_MAJOR, NVTX_EXT_PAYLOAD_COMPATID >> 8);
SAME(PAYLOAD_LIST, NVTX_PAYLOAD_TYPE_EXT);
SAME(FIRST_DYNAMIC_SCHEMA, NVTX_PAYLOAD_SCHEMA_ID_DYNAMIC_START);

SAME(SCHEMA_REGISTER, NVTX3EXT_CBID_nvtxPayloadSchemaRegister);
SAME(PAYLOAD_MARK, NVTX3EXT_CBID_nvtxMarkPayload);
SAME(PAYLOAD_PUSH, NVTX3EXT_CBID_nvtxRangePushPayload);
SAME(PAYLOAD_POP, NVTX3EXT_CBID_nvtxRangePopPayload);
SAME(PAYLOAD_START, NVTX3EXT_CBID_nvtxRangeStartPayload);
SAME(PAYLOAD_END, NVTX3EXT_CBID_nvtxRangeEndPayload);

SAME(SCHEMA_HAS_PACKING, NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ALIGNMENT);
SAME(SCHEMA_HAS_ID, NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_SCHEMA_ID);
SAME(SCHEMA_STATIC, NVTX_PAYLOAD_SCHEMA_TYPE_STATIC);
SAME(SCHEMA_DYNAMIC, NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC);

SAME(ENTRY_POINTER, NVTX_PAYLOAD_ENTRY_FLAG_POINTER);
SAME(ENTRY_FROM_BASE, NVTX_PAYLOAD_ENTRY_FLAG_OFFSET_FROM_BASE);
SAME(ENTRY_FROM_HERE, NVTX_PAYLOAD_ENTRY_FLAG_OFFSET_FROM_HERE);
SAME(ENTRY_FIXED, NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE);
SAME(ENTRY_TERMINATED, NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED);
SAME(ENTRY_COUNTED, NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_LENGTH_INDEX);
SAME(ENTRY_ARRAY_BITS,
     NVTX_PAYLOAD_ENTRY_FLAG_IS_ARRAY | NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_LENGTH_PAYLOAD_INDEX);
SAME(ENTRY_DEEP_COPY, NVTX_PAYLOAD_ENTRY_FLAG_DEEP_COPY);
SAME(ENTRY_MESSAGE, NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE);
SAME(ENTRY_ROLE_BITS, NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE | NVTX_PAYLOAD_ENTRY_FLAG_TIMESTAMP);

SAME(TYPE_CHAR, NVTX_PAYLOAD_ENTRY_TYPE_CHAR);
SAME(TYPE_UINT64, NVTX_PAYLOAD_ENTRY_TYPE_UINT64);
SAME(TYPE_BYTE, NVTX_PAYLOAD_ENTRY_TYPE_BYTE);
SAME(TYPE_FLOAT16, NVTX_PAYLOAD_ENTRY_TYPE_FLOAT16);
SAME(TYPE_FLOAT32, NVTX_PAYLOAD_ENTRY_TYPE_FLOAT32);
SAME(TYPE_FLOAT64, NVTX_PAYLOAD_ENTRY_TYPE_FLOAT64);
SAME(TYPE_CATEGORY, NVTX_PAYLOAD_ENTRY_TYPE_CATEGORY);
SAME(TYPE_COLOR, NVTX_PAYLOAD_ENTRY_TYPE_COLOR_ARGB);
SAME(TYPE_SCOPE, NVTX_PAYLOAD_ENTRY_TYPE_SCOPE_ID);
SAME(TYPE_PID32, NVTX_PAYLOAD_ENTRY_TYPE_PID_UINT32);
SAME(TYPE_PID64, NVTX_PAYLOAD_ENTRY_TYPE_PID_UINT64);
SAME(TYPE_TID32, NVTX_PAYLOAD_ENTRY_TYPE_TID_UINT32);
SAME(TYPE_TID64, NVTX_PAYLOAD_ENTRY_TYPE_TID_UINT64);
SAME(TYPE_STRING, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING);
SAME(TYPE_UTF8, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING_UTF8);
SAME(TYPE_REGISTERED, NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE);
