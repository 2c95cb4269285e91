"""PyTorch programs that know nothing of Lapwing. The first argument names the one to run."""

# ruff: noqa: E402
import copy
import gc
import hashlib
import json
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections import Counter

gc.disable()  # Collections would be a third of the time that PyTorch takes to start and to end.

import torch
from torch import nn
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset


class Net(nn.Module):
    def __init__(self, width=16):
        super().__init__()
        self.embed = nn.Linear(8, width)
        self.blocks = nn.ModuleList(nn.Linear(width, width) for _ in range(2))
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(width, 4))

    def forward(self, x):
        x = self.embed(x)
        for block in self.blocks:
            x = block(x).relu()
        return self.head(x)


class Samples(Dataset):
    def __init__(self, count, seconds=0.0):
        self.count, self.seconds = count, seconds

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        time.sleep(self.seconds)
        return torch.full((8,), index / self.count), index % 4


def batches(count, size=4):
    return [(torch.randn(size, 8), torch.randint(4, (size,))) for _ in range(count)]


def train(model, data, after_step=lambda loss: None):
    optimizer = torch.optim.Adam(model.parameters())
    for x, y in data:
        optimizer.zero_grad()
        loss = functional.cross_entropy(model(x), y)
        loss.backward()
        optimizer.step()
        after_step(loss)


def data_bound():
    train(Net(), DataLoader(Samples(24, seconds=0.05), 2))


def compute_bound():
    train(Net(512), DataLoader(batches(12, size=1024), None))


def leak():
    kept = []
    train(Net(), batches(40), lambda _: kept.append(torch.ones(1 << 20)))


def killed():
    steps = iter(range(1, 100))
    train(Net(), batches(30), lambda _: next(steps) == 25 and os.kill(os.getpid(), signal.SIGKILL))


def losses():
    model = Net()
    train(model, DataLoader(Samples(40), 4, shuffle=True), lambda loss: print(loss.item().hex()))
    print(hashlib.sha256(torch.get_rng_state().numpy()).hexdigest())


def profiled():
    """Prints torch.profiler's counts of what ran inside the range `watched`."""
    model, data = Net(), DataLoader(Samples(20), 4)
    with torch.profiler.profile() as profiler, torch.profiler.record_function("watched"):
        train(model, data)
    profiler.export_chrome_trace("trace.json")
    with open("trace.json") as file:
        events = json.load(file)["traceEvents"]
    kinds = {"cpu_op", "user_annotation"}
    print(json.dumps(Counter(event["name"] for event in events if event.get("cat") in kinds)))


def scheduled():
    schedule = torch.profiler.schedule(wait=1, warmup=1, active=3)
    with torch.profiler.profile(schedule=schedule) as profiler:
        train(Net(), batches(10), lambda _: profiler.step())


def workers():
    for method in ("fork", "spawn"):
        train(Net(), DataLoader(Samples(12), 2, num_workers=1, multiprocessing_context=method))


def validated():
    model = Net()
    for _ in range(3):
        train(model.train(), batches(5))
        with torch.no_grad():
            for x, _ in batches(4):
                model.eval()(x)


def two_optimizers():
    models = [Net(), Net()]
    optimizers = [torch.optim.SGD(model.parameters(), 0.1) for model in models]
    for x, _ in batches(7):
        for model, optimizer in zip(models, optimizers, strict=True):
            model(x).sum().backward()
            optimizer.step()


def without_modules():
    x, weights = torch.ones(2048, 256), torch.ones(256, 256, requires_grad=True)
    for _ in range(8):
        (x @ weights).sum().backward()
        with torch.no_grad():
            weights -= weights.grad


class Failing(nn.Module):
    def forward(self, x):
        raise ValueError(x)


class Recursive(nn.Module):
    def forward(self, depth):
        if depth:
            self(depth - 1)
        else:
            warnings.warn("deep", stacklevel=3 * 230 + 4)


def deep():
    """It warns about this line, by counting three frames for each module."""
    Recursive()(230)


def modules():
    x, model = torch.ones(1, 8), Net()
    with torch.profiler.record_function("copies"):
        for each in (copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
            each(x)
    with torch.profiler.record_function("changed"):
        model.embed(x)
        model(x)
        model.head[:1](x)
        model.head[1] = nn.Linear(16, 2)
        model(x)
    with torch.profiler.record_function("failed"):
        for _ in range(3):
            try:
                Failing()(x)
            except ValueError:
                continue
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert torch.jit.script(model)(x).shape == torch.jit.trace(model.eval(), x)(x).shape
    assert torch.fx.symbolic_trace(model)(x).shape == (1, 2)
    moved = torch.profiler.record_function("moved").__enter__()
    thread = threading.Thread(target=moved.__exit__, args=(None, None, None))
    thread.start()
    thread.join()
    with torch.profiler.record_function("last"):
        x.neg()


def compiled():
    """More classes than the compiler's limit of recompilations, each of which must be whole."""
    graphs = []

    def backend(graph, _inputs):
        graphs.append(graph)
        return graph

    x = torch.ones(1, 8)
    for number in range(10):
        space = {}
        exec(f"def forward(self, x): return self.inner(x) + {number}", space)
        model = type(f"Model{number}", (nn.Module,), {"forward": space["forward"]})()
        model.inner = Net()
        model.inner.embed.register_forward_hook(lambda _module, _inputs, output: output * 2)
        if number % 2:
            model.compile(backend=backend, fullgraph=True)
        else:
            model = torch.compile(model, backend=backend, fullgraph=True)
        model(x)
    print(len(graphs))
    train(torch.compile(Net(), backend="aot_eager", fullgraph=True), batches(6))


def compiled_step():
    model = Net()
    optimizer = torch.optim.SGD(model.parameters(), 0.1)

    @torch.compile(backend="aot_eager")
    def step(x):
        model(x).sum().backward()
        optimizer.step()

    for x, _ in batches(6):
        step(x)


def compiled_inference():
    model = Net()
    infer = torch.compile(lambda x: model(x).sum(), backend="aot_eager")
    for x, _ in batches(6):
        infer(x)


def language_model():
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name = "distilbert/distilgpt2"
    prompt = AutoTokenizer.from_pretrained(name)("A lapwing is", return_tensors="pt")
    model = AutoModelForCausalLM.from_pretrained(name)
    print(model.generate(**prompt, min_new_tokens=12, max_new_tokens=12, do_sample=False).tolist())


def cuda_started():
    """Stands in for a GPU, by making the last call that CUDA's start would."""
    call, _ = torch.cuda._queued_calls[-1]
    call()
    train(Net(), batches(5))


if __name__ == "__main__":
    gc.freeze()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    globals()[sys.argv[1]]()
