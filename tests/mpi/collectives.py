"""Each call that has a large-count form, made through mpi4py on four ranks, with its result."""

import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
rank, after, before = world.rank, (world.rank + 1) % 4, (world.rank - 1) % 4
own, several, four = np.array([rank]), np.full(rank + 1, rank), np.arange(4) + 10 * rank
BACKWARDS = ([1, 2, 3, 4], [9, 7, 4, 0])  # Counts and displacements.
GATHERED = [3, 3, 3, 3, 2, 2, 2, 1, 1, 0]
SWAPPED = [rank + 10 * other for other in range(4)]


def check(expected, call):
    """`call` is given a buffer to fill, or None where nothing is expected."""
    got = None if expected is None else np.full(len(expected), -1)
    call(got)
    assert got is None or got.tolist() == expected, (rank, got, expected)


def with_one_count():
    check([6], lambda got: world.Allreduce(own, got))
    check([0, 1, 2, 3], lambda got: world.Allgather(own, got))
    check(SWAPPED, lambda got: world.Alltoall(four, got))
    check(None if rank == 3 else [3], lambda got: world.Bcast(own if got is None else got, 3))
    check([6] if rank == 1 else None, lambda got: world.Reduce(own, got, root=1))
    check([60 + 4 * rank], lambda got: world.Reduce_scatter_block(four, got))
    check([0, 1, 2, 3] if rank == 2 else None, lambda got: world.Gather(own, got, 2))
    check([20 + rank], lambda got: world.Scatter(four, got, 2))
    check([sum(range(rank + 1))], lambda got: world.Scan(own, got))
    check(
        [sum(range(rank))] if rank else None, lambda got: world.Exscan(own, got if rank else +own)
    )


def with_arrays():
    check(GATHERED, lambda got: world.Allgatherv(several, [got, BACKWARDS]))
    check(
        GATHERED if rank == 1 else None,
        lambda got: world.Gatherv(several, None if got is None else [got, BACKWARDS], 1),
    )
    check(several.tolist(), lambda got: world.Scatterv([np.array(GATHERED), BACKWARDS], got, 1))
    check(
        [4 * rank] * (rank + 1),
        lambda got: world.Reduce_scatter(np.array(GATHERED[::-1]), got, BACKWARDS[0]),
    )
    ones, types = [1] * 4, [MPI.INT64_T] * 4
    check(SWAPPED[::-1], lambda got: world.Alltoallv([four, ones], [got, (ones, [3, 2, 1, 0])]))
    check(
        SWAPPED[::-1],
        lambda got: world.Alltoallw(
            [four, ones, [0, 8, 16, 24], types], [got, ones, [24, 16, 8, 0], types]
        ),
    )
    in_place = four.copy()
    world.Alltoallv(MPI.IN_PLACE, [in_place, ones])
    assert in_place.tolist() == SWAPPED


def between_groups():
    """Rank 0 is a group of its own, so its arrays are longer than its group."""
    bridge = world.Split(rank > 0).Create_intercomm(0, world, 0 if rank else 1)
    if rank:
        bridge.Gatherv(own, None, 0)
    else:
        check([3, 2, 1], lambda got: bridge.Gatherv(None, [got, ([1] * 3, [2, 1, 0])], MPI.ROOT))


def between_two():
    check([before], lambda got: world.Sendrecv(own, after, 0, got, before))
    replaced = own.copy()
    world.Sendrecv_replace(replaced, after, 0, before)
    assert replaced.tolist() == [before]
    for turn in 0, 1:
        if rank % 2 == turn:
            world.Send(own, after)
            world.Ssend(own, after)
        else:
            check([before], lambda got: world.Recv(got, before))
            check([before], lambda got: world.Mprobe(before).Recv(got))


with_one_count()
with_arrays()
between_groups()
between_two()
