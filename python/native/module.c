/* lapwing._native */
#include <Python.h>

#include <lapwing/lapwing.h>

static PyObject *enter(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "s", &name))
        return NULL;
    return PyLong_FromUnsignedLong(lapwing_scope_enter(lapwing_name_get(name)));
}

static PyObject *leave(PyObject *module, PyObject *token)
{
    (void)module;
    lapwing_scope_exit((uint32_t)PyLong_AsUnsignedLong(token));
    Py_RETURN_NONE;
}

static PyObject *begin_phase(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "s", &name))
        return NULL;
    return PyLong_FromVoidPtr(lapwing_phase_begin(lapwing_name_get(name)));
}

static PyObject *end_phase(PyObject *module, PyObject *phase)
{
    (void)module;
    lapwing_phase_end(PyLong_AsVoidPtr(phase));
    Py_RETURN_NONE;
}

static PyObject *counter(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *name;
    double value;
    if (!PyArg_ParseTuple(arguments, "sd", &name, &value))
        return NULL;
    lapwing_counter_set(lapwing_name_get(name), value);
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {{"enter", enter, METH_VARARGS, NULL},
                                  {"leave", leave, METH_O, NULL},
                                  {"begin_phase", begin_phase, METH_VARARGS, NULL},
                                  {"end_phase", end_phase, METH_O, NULL},
                                  {"counter", counter, METH_VARARGS, NULL},
                                  {0}};

PyMODINIT_FUNC PyInit__native(void);
PyMODINIT_FUNC PyInit__native(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "lapwing._native",
                                     .m_size = -1, .m_methods = functions};
    return PyModule_Create(&definition);
}
