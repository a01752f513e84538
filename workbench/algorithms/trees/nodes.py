"""The nodes of a tree, and how kernels route rows and take room.

Kernels cannot allocate. When room runs short they set `pause`, finish the row and return to
`storage.TreeStorage`, which grows the arrays and reclaims what was cut off.
"""

import math
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Array, Floats
from workbench.core.kernel import kernel

NONE = -1
# A node without a record of statistics gets one with its next row, lost it to the memory budget,
# or has no use for one.
WAITING, RETIRED, CLOSED = -1, -2, -3

NODE = np.dtype(
    [
        ("threshold", "f8"),  # NaN for a nominal test
        ("feature", "i4"),  # NONE for a leaf
        ("child", "u4"),  # the first; the others follow it
        ("branches", "u4"),
        ("usual", "u4"),  # the heaviest branch, which missing values take
        ("parent", "i4"),
        ("other", "i4"),  # a subtree beside this one: an alternate, or an option
        ("record", "i4"),
        ("splits", "i4"),  # the split nodes from here down
        ("unchecked", "f8"),  # the weight since the last attempt to split
        ("lead", "f8"),  # the weight that naive Bayes got right, less the majority class's
        ("padding", "f8"),  # a size of 64 makes a node's address a shift, not a product
    ],
    align=True,
)
HEAD = np.dtype(
    [
        (name, "i8")
        for name in (
            "root",
            "used",  # nodes, those cut off included
            "dropped",  # at most so many nodes were cut off
            "spare",  # records
            "widest",  # the most branches that a split can have
            "node_limit",
            "pause",
            "event",  # a tree's own reason for a pause
        )
    ]
)


class TreeNodes(NamedTuple):
    head: Array  # one HEAD
    nodes: Array
    counts: Floats  # by node and class (or label)
    extra: Floats  # by node: whatever else a kind of tree keeps; zeros in a new node
    spare: Array  # a stack of the unused records


@kernel(inline=True)
def descend(t: TreeNodes, at: int, x: Floats) -> int:
    """The child of a split node that a row goes to."""
    node = t.nodes[np.uint64(at)]
    value = x[np.uint32(node.feature)]
    if math.isnan(value):
        return np.int64(node.child + node.usual)  # type: ignore[return-value]
    branch = np.int64(value) if math.isnan(node.threshold) else np.int64(value > node.threshold)
    return node.child + branch


@kernel(inline=True)
def route(t: TreeNodes, at: int, x: Floats) -> int:
    """The leaf that a row reaches from a node."""
    while t.nodes[np.uint64(at)].feature != NONE:
        at = descend(t, at, x)
    return at


@kernel(inline=True)
def has_room(t: TreeNodes) -> bool:
    """Whether any split would fit, and one node more. If not, asks for a pause if that helps."""
    head = t.head[0]
    if head.used + head.widest < len(t.nodes):
        return True
    if len(t.nodes) < head.node_limit or 16 * head.dropped > len(t.nodes):
        head.pause = True
    return False


@kernel(inline=True)
def add_leaves(t: TreeNodes, parent: int, number: int) -> int:
    """Take empty leaves, after `has_room`. Returns the first."""
    first = t.head[0].used
    t.head[0].used += number
    for at in range(first, first + number):
        node = t.nodes[at]
        node.feature, node.other, node.record, node.parent = NONE, NONE, WAITING, parent
    has_room(t)
    return first


@kernel(inline=True)
def count_splits(t: TreeNodes, at: int, change: int) -> None:
    while at != NONE:
        t.nodes[at].splits += change
        at = t.nodes[at].parent


@kernel(inline=True)
def discard(t: TreeNodes, at: int) -> None:
    """Note that a subtree is being cut off. Its nodes and records are reclaimed at a pause."""
    t.head[0].dropped += 1 + t.nodes[at].splits * t.head[0].widest


@kernel(inline=True)
def cut_back(t: TreeNodes, at: int) -> None:
    """Turn a split node into a leaf."""
    node = t.nodes[at]
    discard(t, at)
    count_splits(t, at, -node.splits)
    node.feature, node.branches = NONE, 0


@kernel(inline=True)
def branch_out(t: TreeNodes, at: int, feature: int, threshold: float, branches: int) -> int:
    """Give a leaf a test and new children, after `has_room`. Returns the first child."""
    node = t.nodes[at]
    count_splits(t, at, 1)
    node.feature, node.threshold, node.branches = feature, threshold, branches
    node.child = add_leaves(t, at, branches)
    return node.child


@kernel(inline=True)
def take_record(t: TreeNodes, at: int) -> bool:
    """Give a WAITING node a record, which the caller must start, if there is one."""
    head = t.head[0]
    if head.spare <= 1:
        head.pause = True
    if head.spare == 0:
        return False
    head.spare -= 1
    t.nodes[at].record = t.spare[head.spare]
    return True


@kernel(inline=True)
def close_record(t: TreeNodes, at: int) -> None:
    t.spare[t.head[0].spare] = t.nodes[at].record
    t.head[0].spare += 1
    t.nodes[at].record = CLOSED
