#include "module.h"

#include "calls.h"
#include "text.h"

struct python_side python_side;

static PyObject *connect(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *decorate, *watch;
    if (!PyArg_ParseTuple(arguments, "OO", &decorate, &watch))
        return NULL;
    python_side = (struct python_side){Py_NewRef(decorate), Py_NewRef(watch)};
    return Py_NewRef(Py_None);
}

static PyObject *encode(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *text;
    const char *what;
    return PyArg_ParseTuple(arguments, "Os", &text, &what) ? text_encode(text, what) : NULL;
}

PyMODINIT_FUNC PyInit__native(void);
PyMODINIT_FUNC PyInit__native(void)
{
    static PyMethodDef functions[] = {
        {"connect", connect, METH_VARARGS, NULL}, {"encode", encode, METH_VARARGS, NULL}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "lapwing._native",
                                     .m_size = -1, .m_methods = functions};
    PyMethodDef *const parts[] = {bench_functions,  call_functions,  monitor_functions,
                                  report_functions, scope_functions, stat_functions};
    PyObject *module = PyModule_Create(&definition);
    bool is_ready = module && frames_start() && calls_start() && scopes_start(module) &&
                    PyModule_AddStringConstant(module, "version", lapwing_version()) == 0;
    for (size_t i = 0; is_ready && i < sizeof parts / sizeof(PyMethodDef *); i++)
        is_ready = PyModule_AddFunctions(module, parts[i]) == 0;
    if (!is_ready)
        Py_CLEAR(module);
    return module;
}
