// Compiles only if adapters/torch/abi.h agrees with PyTorch's headers.
#include <ATen/record_function.h>
#include <c10/core/GradMode.h>
#include <torch/csrc/inductor/aoti_torch/c/shim.h>

extern "C" {
#include "adapters/torch/abi.h"
}

#include <cstddef>
#include <type_traits>

using Callback = at::RecordFunctionCallback;

#define SAME_PLACE(theirs, ours) \
    static_assert(offsetof(Callback, theirs) == offsetof(torch_callback, ours))
SAME_PLACE(start_, start);
SAME_PLACE(end_, end);
SAME_PLACE(sampling_prob_, probability);
SAME_PLACE(scopes_, scopes);
SAME_PLACE(needs_inputs_, needs_inputs);
SAME_PLACE(needs_outputs_, needs_outputs);
SAME_PLACE(needs_ids_, needs_ids);
static_assert(sizeof(Callback) <= sizeof(torch_callback));
static_assert(std::is_trivially_copyable_v<Callback>);
static_assert(sizeof(at::ObserverContext) == sizeof(torch_context));
static_assert(std::has_virtual_destructor_v<at::ObserverContext>);

#define HAS_TYPE(value, ...) static_assert(std::is_same_v<decltype(value), __VA_ARGS__>)
HAS_TYPE(Callback::start_, std::unique_ptr<at::ObserverContext> (*)(const at::RecordFunction &));
HAS_TYPE(Callback::end_, void (*)(const at::RecordFunction &, at::ObserverContext *));
HAS_TYPE(&at::addGlobalCallback, uint64_t (*)(Callback));
HAS_TYPE(&at::addThreadLocalCallback, uint64_t (*)(Callback));
HAS_TYPE(&at::RecordFunction::name, const char *(at::RecordFunction::*)() const);
HAS_TYPE(&at::RecordFunction::isAsync, bool (at::RecordFunction::*)() const);
HAS_TYPE(&c10::GradMode::is_enabled, bool (*)());
HAS_TYPE(&aoti_torch_scalar_to_tensor_float32, int32_t (*)(float, AtenTensorHandle *));
HAS_TYPE(&aoti_torch_clone, int32_t (*)(AtenTensorHandle, AtenTensorHandle *));
HAS_TYPE(&aoti_torch_delete_tensor_object, int32_t (*)(AtenTensorHandle));
