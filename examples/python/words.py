"""Counts words in scopes, and prints its own report."""

import random
from collections import Counter

import lapwing


@lapwing.scope("load")
def load() -> str:
    return " ".join(random.choices(["lapwing", "plover", "curlew", "snipe"], k=20_000))


for _ in range(100):
    with lapwing.scope("step"):
        text = load()
        with lapwing.scope("count"):
            words = Counter(text.split())
        lapwing.counter("lapwings", words["lapwing"])

print(lapwing.report())
