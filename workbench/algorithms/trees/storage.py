"""A tree's memory: growing its arrays, reclaiming what was cut off, and keeping to a budget."""

import numpy as np

from workbench.algorithms.bayes.statistics import Layout, copy_rows
from workbench.algorithms.trees.nodes import (
    CLOSED,
    HEAD,
    NODE,
    NONE,
    RETIRED,
    WAITING,
    TreeNodes,
)
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.views import TreeView

# Growing takes Python some 40 µs, which a forest's young trees would spend again and again.
_FIRST_NODE_BYTES, _FIRST_RECORD_BYTES = 1 << 14, 1 << 16
_LEAF = np.zeros(1, NODE)
_LEAF[["feature", "parent", "other", "record"]] = (NONE, NONE, NONE, WAITING)


class TreeStorage:
    """Nodes and feature statistics. It knows nothing of how splits are chosen or leaves predict."""

    def __init__(
        self, layout: Layout, outputs: int, megabytes: float, seed: int, extra: int = 0
    ) -> None:
        node_bytes = NODE.itemsize + 8 * (outputs + extra)
        record_bytes = layout.record_bytes + 4
        # A tree has about two nodes to a leaf. Nodes get more, as leaves can do without records.
        share = min(max(2 * node_bytes / (2 * node_bytes + record_bytes), 0.25), 0.9)
        node_limit = max(int(share * megabytes * 1e6 / node_bytes), 1)
        self.record_limit = max(int((1 - share) * megabytes * 1e6 / record_bytes), 2)
        nodes = min(max(_FIRST_NODE_BYTES // node_bytes, 2 * layout.branches + 1), node_limit)
        records = min(max(_FIRST_RECORD_BYTES // record_bytes, 2), self.record_limit)
        self.layout, self.statistics = layout, layout.allocate(records, seed)
        self.tree = TreeNodes(
            np.array([(0, 1, 0, records, layout.branches, node_limit, 0, 0)], HEAD),
            np.zeros(nodes, NODE),
            np.zeros((nodes, outputs)),
            np.zeros((nodes, extra)),
            np.arange(records, dtype=np.int32),
        )
        self.tree.nodes[:1] = _LEAF

    def make_room(self) -> None:
        """Answer a kernel's pause."""
        head = self.tree.head[0]
        head["pause"] = False
        nodes, records = len(self.tree.nodes), len(self.tree.spare)
        if head["used"] + head["widest"] < nodes and head["spare"]:
            return
        if head["dropped"]:
            self._compact()
        if 1.5 * head["used"] + head["widest"] >= nodes and nodes < head["node_limit"]:
            self._grow_nodes(min(2 * nodes, head["node_limit"]))
        if 4 * head["spare"] < records < self.record_limit:
            self._grow_records(min(2 * records, self.record_limit))
        elif 16 * head["spare"] < records:
            self._retire()

    def promise(self, counts: Floats) -> Floats:
        """What each node stands to gain from a split: the weight that it gets wrong."""
        return counts.sum(axis=1) - counts.max(axis=1)

    def replant(self, root: int) -> None:
        """Keep only the subtree of one node, or with NONE, nothing."""
        tree, head = self.tree, self.tree.head[0]
        head["dropped"] += head["widest"] * tree.nodes["splits"][head["root"]]
        if root == NONE:
            root = head["root"]
            tree.nodes[root], tree.counts[root], tree.extra[root] = _LEAF[0], 0, 0
        head["root"], tree.nodes["parent"][root] = root, NONE

    def reachable(self, others: bool = True) -> Ints:
        """The nodes in use, level by level, with siblings together."""
        nodes = self.tree.nodes
        child, branches, other = nodes["child"], nodes["branches"], nodes["other"]
        levels = [self.tree.head["root"].copy()]
        while len(level := levels[-1]):
            widths = branches[level].astype(np.int64)
            ends = widths.cumsum()
            below = np.repeat(child[level] - ends + widths, widths) + np.arange(ends[-1])
            if others:
                beside = other[level]
                below = np.concatenate([below, beside[beside != NONE]])
            levels.append(below)
        return np.concatenate(levels)

    def view(self, title: str) -> TreeView:
        kept = self.reachable(others=False)
        nodes = self.tree.nodes[kept]
        parent = self._places(kept)[nodes["parent"]]
        branch = np.where(parent == NONE, 0, kept - nodes["child"][parent])
        feature = nodes["feature"].astype(np.int64)
        threshold = np.where(feature == NONE, np.nan, nodes["threshold"])
        return TreeView(title, parent, branch, feature, threshold, self.tree.counts[kept])

    def _places(self, kept: Ints) -> Ints:
        """Each node's position in `kept`. A last entry maps NONE to itself."""
        places = np.full(self.tree.head["used"][0] + 1, NONE)
        places[kept] = np.arange(len(kept))
        return places

    def _compact(self) -> None:
        tree, kept = self.tree, self.reachable()
        places, head = self._places(kept), tree.head[0]
        for array in (tree.nodes, tree.counts, tree.extra):
            array[: len(kept)] = array[kept]
            array[len(kept) : head["used"]] = 0
        nodes = tree.nodes[: len(kept)]
        nodes["child"] = np.where(nodes["branches"], places[nodes["child"]], 0)
        nodes["parent"], nodes["other"] = places[nodes["parent"]], places[nodes["other"]]
        head["root"], head["used"], head["dropped"] = 0, len(kept), 0
        self._find_spare()

    def _grow_nodes(self, size: int) -> None:
        _, nodes, counts, extra, *_ = self.tree
        self.tree = self.tree._replace(
            nodes=_extended(nodes, size),
            counts=_extended(counts, size),
            extra=_extended(extra, size),
        )

    def _grow_records(self, size: int) -> None:
        self.statistics = self.layout.enlarge(self.statistics, size)
        self.tree = self.tree._replace(spare=np.zeros(size, np.int32))
        self._find_spare()

    def _retire(self) -> None:
        """Leave records to the most promising nodes only, so that an eighth are spare."""
        record = self.tree.nodes["record"][: self.tree.head["used"][0]]
        rivals = np.flatnonzero(record != CLOSED)
        ranked = rivals[np.argsort(-self.promise(self.tree.counts[rivals]), kind="stable")]
        active, idle = np.split(ranked, [self.record_limit * 7 // 8])
        record[active] = np.maximum(record[active], WAITING)
        record[idle] = RETIRED
        self._find_spare()

    def _find_spare(self) -> None:
        tree = self.tree
        record = tree.nodes["record"][: tree.head["used"][0]]
        free = np.ones(len(tree.spare), bool)
        free[record[record >= 0]] = False
        spare = free.nonzero()[0]
        tree.spare[: len(spare)], tree.head["spare"] = spare[::-1], len(spare)


def _extended(array: Array, size: int) -> Array:
    longer = np.zeros((size, *array.shape[1:]), array.dtype)
    copy_rows(array, longer)
    return longer
