"""PyTorch jobs over gloo, chosen by the arguments: how the ranks start, how many, and the job.
Ranks work by sleeping, so that a busy machine changes little."""

# ruff: noqa: E402
import gc
import os
import sys
import threading
import time
from datetime import timedelta
from pathlib import Path

gc.disable()  # Collections would be a third of the time that PyTorch takes to start and to end.

import torch
import torch.distributed as dist
import torch.multiprocessing
from torch import nn
from torch.distributed import _functional_collectives as functional
from torch.nn.parallel import DistributedDataParallel
from torch.utils.checkpoint import checkpoint

STEPS = 32
DELAY = 0.06


def delay(is_slow):
    time.sleep(DELAY if is_slow else 0)


class Samples(torch.utils.data.Dataset):
    def __init__(self, is_slow):
        self.is_slow = is_slow

    def __len__(self):
        return 2 * STEPS

    def __getitem__(self, index):
        delay(self.is_slow and index % 2)
        return torch.full((4,), (index + dist.get_rank()) / STEPS).sin()


class Pause(nn.Module):
    def __init__(self, is_slow):
        super().__init__()
        self.is_slow = is_slow

    def forward(self, batch):
        delay(self.is_slow)
        return batch


class Net(nn.Module):
    def __init__(self, is_slow, has_buffers):
        super().__init__()
        self.first, self.last = nn.Linear(4, 8), nn.Linear(8, 1)
        self.norm = nn.BatchNorm1d(8) if has_buffers else nn.Identity()
        self.middle = Pause(is_slow)

    def forward(self, batch):
        return self.last(self.middle(self.norm(self.first(batch))))


def train(rank, slow_in, each_step=lambda step: None):
    """The last rank is slow. With buffers, DDP's forward pass begins with a broadcast."""
    place = slow_in if rank == dist.get_world_size() - 1 else ""
    torch.manual_seed(0)
    net = Net(place == "module", has_buffers=slow_in == "data")
    model = DistributedDataParallel(net, bucket_cap_mb=1e-5)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    for step, batch in enumerate(torch.utils.data.DataLoader(Samples(place == "data"), 2)):
        each_step(step)
        optimizer.zero_grad()
        loss = model(batch).square().mean()
        loss.backward()
        optimizer.step()
    Path(f"loss{rank}").write_text(loss.item().hex())


def balanced(rank):
    """Rank 1 starts late, and each rank is the later one for half of the steps."""
    time.sleep(rank)
    train(
        rank,
        "",
        lambda step: time.sleep(0.5 * rank if step == 0 else 0.02 * (step // 4 % 2 == rank)),
    )


def groups(rank):
    """Of four ranks, 3 is slow. It holds up 2 in their half, and then both come late."""
    halves = [dist.new_group([0, 1]), dist.new_group([2, 3])]
    twin, value = dist.new_group([2, 3]), torch.ones(1)
    for step in range(STEPS):
        with torch.profiler.record_function("prepare"):
            delay(rank == 3)
        time.sleep(0.01 * (step // 4 % 2 == rank))
        dist.all_reduce(value, dist.ReduceOp.MAX, group=halves[rank // 2])
        if rank >= 2 and step % 2:
            dist.all_reduce(value, dist.ReduceOp.MAX, group=twin)
        dist.barrier()


def overlapped(rank):
    """Rank 0 is slow, and several collectives are in flight at once. Its other thread holds nobody
    up, though that runs longer."""

    def in_background():
        for _ in range(STEPS):
            with torch.profiler.record_function("upload"):
                time.sleep(1.5 * DELAY)

    if rank == 0:
        threading.Thread(target=in_background).start()
    for _ in range(STEPS):
        delay(rank == 0)
        values = [torch.ones(1) for _ in range(3)]
        for work in [dist.all_reduce(value, async_op=True) for value in values]:
            work.wait()
        assert [value.item() for value in values] == [2, 2, 2]


class Checkpointed(nn.Linear):
    def forward(self, batch):
        return checkpoint(super().forward, batch, use_reentrant=True)


def ddp_variants(rank):
    """Each has a group of its own, and rank 1 is slow. A gradient of the input reduces nothing."""
    for layer, options in [
        (Checkpointed, {}),
        (nn.Linear, {"find_unused_parameters": True}),
        (nn.Linear, {}),
    ]:
        model = DistributedDataParallel(layer(4, 1), process_group=dist.new_group(), **options)
        batch = torch.ones(4, requires_grad=True)
        for _ in range(STEPS):
            delay(rank == 1)
            with model.no_sync():
                model(batch).backward()
            loss = model(batch)
            if layer is nn.Linear and not options and rank:
                torch.autograd.grad(loss, batch, retain_graph=True)
            loss.backward()


class OnGpu(torch.Tensor):
    """Stands in for a tensor whose collectives the host does not wait for."""

    is_cpu = False


class Subclass(dist.ProcessGroup):
    def getBackendName(self):
        return "subclass"


def unjoined(rank):
    """Nothing here may be taken for a round, though rank 1 is slow."""
    twin, value = dist.new_group(), torch.ones(1)
    for _ in range(STEPS):
        time.sleep(0.01 * rank)
        works = [dist.all_reduce(torch.ones(1), async_op=True) for _ in range(2)]
        for work in reversed(works) if rank else works:
            work.wait()
        dist.broadcast(value, 0)
        (dist.recv if rank else dist.send)(value, 1 - rank)
        assert functional.all_reduce(value, "sum", dist.group.WORLD).tolist() == [2]
        dist.all_reduce(torch.ones(1).as_subclass(OnGpu), dist.ReduceOp.MAX, group=twin)
    try:
        Subclass(rank, 2).allreduce([value])
    except RuntimeError as error:
        assert not isinstance(error, RecursionError)


def compiled(rank):
    graphs = []

    def backend(graph, _inputs):
        graphs.append(graph)
        return graph

    model = torch.compile(DistributedDataParallel(nn.Linear(4, 1)), backend=backend)

    @torch.compile(backend=backend)
    def meet(value):
        dist.barrier()
        return value + 1

    for _ in range(3):
        meet(model(torch.ones(4))).sum().backward()
    Path(f"loss{rank}").write_text(f"{len(graphs)} {model.module.weight.grad.tolist()}")


def stop_once(is_stuck):
    if is_stuck:
        Path("stuck").write_text(str(os.getpid()))
        time.sleep(600)


def hangs(rank, slow_in):
    train(rank, slow_in, lambda step: stop_once(rank == 1 and step == 3))


def hangs_in_group(rank):
    pair = dist.new_group([0, 2])
    stop_once(rank == 2)
    dist.barrier(pair) if rank == 0 else dist.recv(torch.ones(1), 2)


def run(rank, size, job, *arguments):
    gc.freeze()
    torch.set_num_threads(1)
    meeting = {"init_method": f"file://{Path('store').resolve()}", "rank": rank, "world_size": size}
    dist.init_process_group(
        "gloo", timeout=timedelta(minutes=5), **({} if "RANK" in os.environ else meeting)
    )
    globals()[job](rank, *arguments)
    dist.barrier(dist.new_group())
    dist.destroy_process_group()


if __name__ == "__main__":
    start, count, *words = sys.argv[1:]
    if start == "torchrun":
        run(int(os.environ["RANK"]), int(count), *words)
    else:
        if words[0] in {"train", "balanced", "hangs", "compiled", "ddp_variants"}:
            import torch._dynamo  # Once for all the forks.
        gc.freeze()
        torch.multiprocessing.start_processes(
            run, (int(count), *words), int(count), start_method=start
        )
