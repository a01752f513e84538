"""What the tests of files share."""

import json

import numpy as np
import pytest

from workbench import Block, DataError, File, Stream
from workbench.cli.app import main


def read(stream, size=4096, **choices):
    """The schema and all rows, checked to be what kernels trust."""
    stream = stream if isinstance(stream, Stream) else File(stream, **choices)
    with stream.open() as reader:
        blocks = list(reader.blocks(size=size))
    schema = reader.schema
    for block in blocks:
        Block.of(schema, block.X, block.y, block.w)
        assert block.sparse == schema.sparse
        assert block.y.dtype == (np.int8 if schema.multi_label else np.int64)
        values = block.X.data if block.sparse else block.X
        assert values.dtype == block.w.dtype == np.float64
        assert all(a.flags.c_contiguous and a.flags.writeable for a in (values, block.y, block.w))
        if block.sparse:
            assert block.X.indices.dtype == block.X.indptr.dtype == np.int32
            assert block.X.has_canonical_format
    return schema, Block.join(blocks)


def until_error(path, size=4096, **choices):
    """How many rows come before the error, and its message."""
    rows = 0
    with pytest.raises(DataError) as error, File(path, **choices).open() as reader:
        for _ in reader.blocks(size=size):
            rows = reader.position
    return rows, str(error.value)


def inspect(stream, capsys, *options):
    assert main(["inspect", str(stream), "--json", *options]) == 0
    return json.loads(capsys.readouterr().out)


def assert_same_rows(got, expected):
    np.testing.assert_array_equal(got.dense().X, expected.dense().X)
    np.testing.assert_array_equal(got.y, expected.y)
    np.testing.assert_array_equal(got.w, expected.w)
    np.testing.assert_array_equal(got.ids, expected.ids)
