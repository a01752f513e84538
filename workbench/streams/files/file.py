"""A data file as a stream."""

import io
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from pydantic import field_validator, model_validator

from workbench.core.component import param
from workbench.core.errors import ParameterError
from workbench.core.stream import Stream

if TYPE_CHECKING:
    from workbench.streams.files.reader import SourceReader

_HOW = "by name or by position from 0"
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class File(Stream):
    """Rows from a data file: ARFF, CSV, TSV, Parquet, LibSVM or .ts, compressed or not.

    The format, the separator, the header, the types and the labels are found from the file, and
    the parameters overrule them. A column is given by its name, or by its position from 0;
    -1 is the last.

    >>> File("ponds.csv", target="state", ignore=["id"])
    File('ponds.csv', target='state', ignore=['id'])
    """

    positional: ClassVar[tuple[str, ...]] = ("path",)

    path: str = param(..., "The data file.", editor="file", min_length=1)
    target: str | None = param(None, f"The class column, {_HOW}. By default the last.", rare=True)
    labels: int | tuple[str, ...] | None = param(
        None,
        f"Label columns, listed {_HOW}; or n for the first n, and -n for the last n.",
        rare=True,
    )
    label_file: str | None = param(
        None, "MULAN's XML file of labels, if it is not beside the data.", editor="file", rare=True
    )
    ignore: tuple[str, ...] = param((), f"Columns to leave out, {_HOW}.", rare=True)
    nominal: tuple[str, ...] = param((), f"Columns to read as categories, {_HOW}.", rare=True)
    numeric: tuple[str, ...] = param((), f"Columns to read as numbers, {_HOW}.", rare=True)
    weight: str | None = param(None, f"A column of row weights, {_HOW}.", rare=True)
    tuple_id: str | None = param(
        None, f"In uncertain data, the column that names each row's tuple, {_HOW}.", rare=True
    )
    probability: str | None = param(
        None, f"In uncertain data, the column of each row's probability, {_HOW}.", rare=True
    )
    separator: str | None = param(None, "The character between cells.", rare=True)
    header: bool | None = param(None, "Whether the first row names the columns.", rare=True)
    decimal: Literal[".", ","] | None = param(None, "The decimal mark.", rare=True)
    dates: Literal["day first", "month first"] | None = param(
        None, "How to read a date such as 01/02/2031.", rare=True
    )
    missing: tuple[str, ...] = param((), "How missing values are written, if unusual.", rare=True)
    encoding: str = param("UTF-8", "The encoding of the text, such as cp1252.", rare=True)

    @field_validator("target", "weight", "tuple_id", "probability", mode="before")
    @classmethod
    def _position_as_text(cls, value: Any) -> Any:
        return str(value) if type(value) is int else value

    @field_validator("ignore", "nominal", "numeric", "missing", mode="before")
    @classmethod
    def _number_as_list(cls, value: Any) -> Any:
        return (str(value),) if type(value) in (int, float) else value

    @field_validator("labels", "ignore", "nominal", "numeric", "missing", mode="before")
    @classmethod
    def _as_texts(cls, value: Any) -> Any:
        if isinstance(value, list | tuple | range):
            return tuple(str(item) if type(item) in (int, float) else item for item in value)
        return (value,) if isinstance(value, str) else value

    @field_validator("separator")
    @classmethod
    def _one_character(cls, value: str | None) -> str | None:
        value = _SEPARATORS.get(value.lower(), value) if value else None
        if value and (len(value) > 1 or value in '"\r\n\0'):
            raise ValueError("separator must be one character, such as ';', or 'tab'.")
        return value

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, value: str) -> str:
        try:
            io.TextIOWrapper(io.BytesIO(), value)
        except LookupError, ValueError:
            raise ValueError(f"there is no encoding {value!r}. Try cp1252 or utf-16.") from None
        return value

    @model_validator(mode="after")
    def _one_kind_of_target(self) -> Self:
        if sum(map(bool, (self.target, self.labels, self.label_file))) > 1:
            raise ParameterError("give only one of target, labels and label_file.", "labels")
        if both := set(self.nominal) & set(self.numeric):
            raise ParameterError(f"{both.pop()!r} cannot be both nominal and numeric.", "nominal")
        return self

    def open(self, seed: int = 1) -> SourceReader:
        from workbench.streams.files.formats import source_of
        from workbench.streams.files.reader import open_source

        path = Path(self.path).expanduser()
        source, status = source_of(path, self), path.stat()
        return open_source(
            source, self, (self, path.resolve()), (status.st_size, status.st_mtime_ns)
        )
