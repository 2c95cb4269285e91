#include "empty_sequence.h"

#include <string.h>

/* A ModelProto. The element type is still to be written over the '?'. */
#define MODEL                                                 \
    "\x08\x08"          /* ir_version: 8 */                   \
    "\x42\x02\x10\x0b"  /* opset_import: 11 */                \
    "\x3a\x2a\x12\x01g" /* graph: g */                        \
    "\x62\x03\x0a\x01y" /* ... its output: y */               \
    "\x0a\x20\x12\x01y" /* ... its node, whose output is y */ \
    "\x22\x0dSequenceEmpty"                                   \
    "\x2a\x0c\x0a\x05" /* ... with an integer attribute */    \
    "dtype\xa0\x01\x02\x18?"

bool empty_sequence_make(const struct element *element, OrtValue **sequence)
{
    char model[] = MODEL;
    *strchr(model, '?') = (char)element->onnx_type;
    const char *output = "y";
    OrtEnv *environment = ort_environment();
    OrtSessionOptions *options = NULL;
    OrtSession *session = NULL;
    bool ok = environment && ort_ok(ort->CreateSessionOptions(&options)) &&
              ort_ok(ort->SetIntraOpNumThreads(options, 1)) &&
              ort_ok(ort->CreateSessionFromArray(environment, model, sizeof model - 1, options,
                                                 &session)) &&
              ort_ok(ort->Run(session, NULL, NULL, NULL, 0, &output, 1, sequence));
    ort->ReleaseSession(session);
    ort->ReleaseSessionOptions(options);
    ort->ReleaseEnv(environment);
    return ok;
}
