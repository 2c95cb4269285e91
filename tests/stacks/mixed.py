"""Usage: python mixed.py CALLBACK_LIBRARY

Runs and waits under Python and native frames in turn, in two threads.
"""

import asyncio
import ctypes
import sys
import threading

from truth import lasting

native = ctypes.CDLL(sys.argv[1])


def größe():
    for _ in lasting(200):
        sum(range(20000))  # The hottest line.


def generator():
    yield größe()


async def coroutine():
    for _ in generator():
        pass


def inner():
    native.native_leaf(150)
    native.native_rest(200)


def outer():
    native.native_middle(ctypes.CFUNCTYPE(None)(inner))


def in_thread():
    outer()


def in_main():
    outer()
    asyncio.run(coroutine())


thread = threading.Thread(target=in_thread)
thread.start()
in_main()
thread.join()
