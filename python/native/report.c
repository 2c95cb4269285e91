/* A snapshot of this process, as a capsule, and its report as text. */
#include "module.h"
#include "text.h"

#include <lapwing/profile.h>

static const char PROFILE[] = "lapwing_profile";

static void free_profile(PyObject *capsule)
{
    lapwing_profile_free(PyCapsule_GetPointer(capsule, PROFILE));
}

static PyObject *capture(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    lapwing_profile *profile;
    PyThreadState *state = PyEval_SaveThread();
    int error = lapwing_profile_capture(&profile);
    PyEval_RestoreThread(state);
    if (error)
        return raise_error(error);
    PyObject *capsule = PyCapsule_New(profile, PROFILE, free_profile);
    if (!capsule)
        lapwing_profile_free(profile);
    return capsule;
}

static PyObject *print_to_str(const lapwing_profile *profile, const lapwing_report_options *options)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return PyErr_NoMemory();
    int error = lapwing_profile_print(profile, stream, options);
    if (fclose(stream) != 0 && !error)
        error = LAPWING_ERROR_MEMORY;
    PyObject *result =
        error ? raise_error(error) : PyUnicode_DecodeUTF8(text, (Py_ssize_t)length, "replace");
    free(text);
    return result;
}

static PyObject *render(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *capsule;
    int format, view;
    if (!PyArg_ParseTuple(arguments, "Oii", &capsule, &format, &view))
        return NULL;
    const lapwing_profile *profile = PyCapsule_GetPointer(capsule, PROFILE);
    const lapwing_report_options options = {
        .size = sizeof options, .format = (lapwing_format)format, .view = (lapwing_view)view};
    return profile ? print_to_str(profile, &options) : NULL;
}

PyMethodDef report_functions[] = {
    {"capture", capture, METH_NOARGS, NULL}, {"render", render, METH_VARARGS, NULL}, {0}};
