#include "text.h"

#include <lapwing/base.h>

PyObject *raise_wrong_type(const char *what, const char *wanted, PyObject *value)
{
    PyObject *type = PyObject_GetAttrString((PyObject *)Py_TYPE(value), "__name__");
    if (type)
        PyErr_Format(PyExc_TypeError, "%s must be %s, not %S", what, wanted, type);
    Py_XDECREF(type);
    return NULL;
}

PyObject *text_encode(PyObject *text, const char *what)
{
    if (!PyUnicode_Check(text))
        return raise_wrong_type(what, "a str", text);
    PyObject *bytes = PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace");
    if (!bytes || strlen(PyBytes_AsString(bytes)) == (size_t)PyBytes_Size(bytes))
        return bytes;
    PyObject *escaped =
        PyObject_CallMethod(bytes, "replace", "Ny", PyBytes_FromStringAndSize("", 1), "\\x00");
    Py_DECREF(bytes);
    return escaped;
}

PyObject *raise_error(int error)
{
    PyObject *type = error == LAPWING_ERROR_ARGUMENT    ? PyExc_ValueError
                     : error == LAPWING_ERROR_MEMORY    ? PyExc_MemoryError
                     : error == LAPWING_ERROR_NOT_FOUND ? PyExc_LookupError
                                                        : PyExc_OSError;
    PyErr_SetString(type, error == LAPWING_ERROR_ARGUMENT
                              ? "an option is out of range, or does not go with the others"
                              : lapwing_strerror(error));
    return NULL;
}
