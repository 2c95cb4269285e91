/* The floor for `with lapwing.scope("name")`: a function, an __enter__ and an __exit__, with the
 * same calling conventions, that do nothing. It does not even look at the name, or allocate. */
#include <Python.h>

static PyObject *manager;

static PyObject *scope(PyObject *module, PyObject *name)
{
    (void)module, (void)name;
    return Py_NewRef(manager);
}

static PyObject *enter(PyObject *self, PyObject *unused)
{
    (void)unused;
    return Py_NewRef(self);
}

static PyObject *leave(PyObject *self, PyObject *const *arguments, Py_ssize_t count)
{
    (void)self, (void)arguments, (void)count;
    return Py_NewRef(Py_None);
}

PyMODINIT_FUNC PyInit_null_scope(void);
PyMODINIT_FUNC PyInit_null_scope(void)
{
    static PyMethodDef methods[] = {
        {"__enter__", enter, METH_NOARGS, NULL},
        {"__exit__", (PyCFunction)(void (*)(void))leave, METH_FASTCALL, NULL},
        {0}};
    static PyType_Slot slots[] = {{Py_tp_methods, methods}, {0}};
    static PyType_Spec spec = {"null_scope.Scope", sizeof(PyObject), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE, slots};
    static PyMethodDef functions[] = {{"scope", scope, METH_O, NULL}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "null_scope", .m_size = -1,
                                     .m_methods = functions};
    PyObject *type = PyType_FromSpec(&spec);
    manager = type ? PyObject_CallNoArgs(type) : NULL;
    Py_XDECREF(type);
    return manager ? PyModule_Create(&definition) : NULL;
}
