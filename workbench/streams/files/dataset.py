"""Public data sets by name, through scikit-learn."""

import warnings
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import quote

import numpy as np

from workbench.core.component import param
from workbench.core.errors import DataError
from workbench.core.folders import cache_folder
from workbench.core.stream import Reader, Stream
from workbench.streams.files.file import File

BUNDLED = ("breast_cancer", "digits", "iris", "wine")
# OpenML has several sets of each name. These are the ones that stream research uses.
OPENML_IDS = {"electricity": 151, "airlines": 1169, "covertype": 150, "poker": 155}


class Dataset(Stream):
    """A public data set: one that scikit-learn bundles, or one from OpenML, downloaded once.

    Rows come in their published order. In iris and wine that is class by class.

    >>> Dataset("iris").open().schema.classes
    ('setosa', 'versicolor', 'virginica')
    """

    positional: ClassVar[tuple[str, ...]] = ("name",)

    name: str = param(
        "digits",
        f"Bundled: {', '.join(BUNDLED)}. From OpenML: {', '.join(OPENML_IDS)}, or any name or id.",
        min_length=1,
        max_length=64,
        coerce_numbers_to_str=True,
    )

    def open(self, seed: int = 1) -> Reader:
        name = self.name.strip()
        key = name.lower().replace(" ", "_").replace("-", "_")
        name = key if key in BUNDLED or key in OPENML_IDS else name
        path = cache_folder() / "datasets" / f"{quote(name, safe='')}.parquet"
        if not path.exists():
            _save(name, _bundled(name) if name in BUNDLED else _download(name), path)
        return File(path=str(path)).open()


def _bundled(name: str) -> Any:
    from sklearn import datasets

    data = getattr(datasets, f"load_{name}")()
    classes = list(map(str, data.target_names))
    data.target, data.target_names = np.array(classes)[data.target], ["class"]
    data.categories = {"class": classes}
    return data


def _download(name: str) -> Any:
    from http.client import HTTPException

    from sklearn import datasets

    number = int(name) if name.isdecimal() else OPENML_IDS.get(name)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of retries and of other versions
            return datasets.fetch_openml(
                **({"name": name} if number is None else {"data_id": number}),
                as_frame=False,
                parser="liac-arff",  # the other needs pandas
                cache=False,
                n_retries=1,
            )
    except (OSError, HTTPException) as error:
        raise DataError(
            f"Cannot download {name!r} from OpenML ({getattr(error, 'reason', error)}). It needs "
            f"the internet once. These work offline: {', '.join(BUNDLED)}."
        ) from None
    except ValueError as error:
        known = ", ".join([*BUNDLED, *OPENML_IDS])
        raise DataError(f"OpenML cannot give {name!r}: {error} Known names: {known}.") from None


def _save(name: str, data: Any, path: Path) -> None:
    from workbench.streams.files.export import export
    from workbench.streams.files.table import Table

    if data.target is None:
        raise DataError(f"{name!r} has no target column, and the workbench classifies.")
    names = list(map(str, [*data.feature_names, *data.target_names]))
    export(Table(data.data, data.target, names=names, values=data.categories), path)
