#include "model_file.h"

#include "api.h"

#include "worker/status.h"

#include "text/typed.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_xml(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending && lw_is_word(ending, ".xml");
}

static bool inspect_bytes(struct model_file *file, const char *path, const void *bytes, size_t size)
{
    static const char state_layer[] = "type=\"ReadValue\"";
    if (!is_xml(path))
        return onnx_graph_read(&file->graph, bytes, size) || STATUS_FAIL("out of memory");
    file->keeps_state = memmem(bytes, size, state_layer, strlen(state_layer)) != NULL;
    return true;
}

bool model_file_inspect(struct model_file *file, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return STATUS_FAIL("OpenVINO reads a model only from a plain file");
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return STATUS_FAIL("%s", strerror(errno));
    size_t size = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    int error = errno;
    close(descriptor);
    if (bytes == MAP_FAILED)
        return STATUS_FAIL("%s", size ? strerror(error) : "the file is empty");
    bool ok = inspect_bytes(file, path, bytes, size);
    munmap(bytes, size);
    return ok;
}

/* OpenVINO takes them from the file of the same name that ends in ".bin". */
static struct text advice_on_weights(const char *path)
{
    struct text weights = {0}, advice = {0};
    text_add(&weights, "%.*s.bin", (int)(strrchr(path, '.') - path), path);
    if (access(weights.bytes, R_OK) == 0)
        text_add(&advice, "%s is cut short, or holds another model's weights", weights.bytes);
    else
        text_add(&advice, "the model's weights must be beside it, in %s", weights.bytes);
    return advice;
}

static struct text advice_for(const char *path, const char *error)
{
    struct text advice = {0};
    if (is_xml(path) && strcasestr(error, "weights"))
        return advice_on_weights(path);
    if (strcasestr(error, "external"))
        text_add(&advice, "weights that were saved apart from the model must stay beside it");
    else if (strstr(error, "operations:") || strstr(error, "opset"))
        text_add(&advice, "this OpenVINO lacks an operator: name a later one with --runtime-lib%s",
                 is_xml(path) ? "" : ", or try --runtime onnxruntime");
    else
        text_add(&advice, "the file is not a model that OpenVINO reads, or it is cut short: check "
                          "the download or export");
    return advice;
}

/* OpenVINO tries each format's reader on a damaged file, and TensorFlow's prints its complaints. */
static lw_ov_status read_quietly(const struct ov_core *core, const char *path,
                                 struct ov_model **model)
{
    int errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0),
        nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    bool is_quiet = errors >= 0 && nowhere >= 0 && dup2(nowhere, STDERR_FILENO) >= 0;
    lw_ov_status status = ov.core_read_model(core, path, NULL, model);
    if (is_quiet)
        dup2(errors, STDERR_FILENO);
    if (errors >= 0)
        close(errors);
    if (nowhere >= 0)
        close(nowhere);
    return status;
}

struct ov_model *model_file_read(const struct ov_core *core, const char *path)
{
    struct ov_model *model;
    lw_ov_status status = read_quietly(core, path, &model);
    if (status == LW_OV_OK)
        return model;
    struct text error = openvino_error(status), advice = advice_for(path, error.bytes);
    status_advise(advice.bytes);
    const char *rest = strstr(error.bytes, " Please check that model format");
    status_set_error("%.*s", (int)(rest ? (size_t)(rest - error.bytes) : error.length),
                     error.bytes);
    return NULL;
}
