/* The parts of lapwing._native. _native.pyi gives each function's signature. They use only
 * Lapwing's public API, and the GIL guards all their state.
 *
 * Py_RETURN_NONE is not for them: newer headers leave out the reference that 3.10 needs. */
#ifndef LAPWING_PYTHON_MODULE_H
#define LAPWING_PYTHON_MODULE_H

#include <Python.h>

#include <stdbool.h>

/* For a table's function whose flags give it another signature. */
#define AS_METHOD(function) ((PyCFunction)(void (*)(void))(function))

/* What the package's Python code does for this module. */
extern struct python_side {
    PyObject *decorate, *watch;
} python_side;

extern PyMethodDef bench_functions[], call_functions[], monitor_functions[], report_functions[],
    scope_functions[], stat_functions[];

bool scopes_start(PyObject *module);

#endif
