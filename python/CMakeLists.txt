# The package is built as python/lapwing/ in the build folder, where PYTHONPATH can find it.
