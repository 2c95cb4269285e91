/* Python's strings and Lapwing's error codes, as the other side needs them. */
#ifndef LAPWING_PYTHON_TEXT_H
#define LAPWING_PYTHON_TEXT_H

#include <Python.h>

/* The bytes of a str as UTF-8, with each NUL and surrogate written as its escape. Null with a
 * TypeError that says `what` should have been a str. */
PyObject *text_encode(PyObject *text, const char *what);

/* Sets a TypeError: "`what` must be `wanted`, not" the value's type. Returns null. */
PyObject *raise_wrong_type(const char *what, const char *wanted, PyObject *value);

/* Sets the exception for a lapwing_error. Returns null. */
PyObject *raise_error(int error);

#endif
