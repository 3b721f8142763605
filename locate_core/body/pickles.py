"""Getting the arrays out of SMPL's pickles without running anything that they name."""

import math
import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csc_matrix, csr_matrix

from locate_core.archive import as_numbers
from locate_core.arrays import Floats
from locate_core.errors import InputError

MAX_PICKLE_BYTES = 2**30  # SMPL-X's is half of that
_MAX_SPARSE_ENTRIES = 10_000_000


class _Inert:
    """Stands in for an object, and only keeps what it was given."""

    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def numbers(self) -> Any:
        raise TypeError


class _Array(_Inert):
    """NumPy's own unpickling would let a file build arrays of raw object pointers."""

    def numbers(self) -> Any:
        if self.state is None:  # protocol 5
            data, kind, shape, order = self.arguments
        else:
            _, shape, kind, fortran, data = self.state
            order = "F" if fortran else "C"
        dtype = np.dtype(kind.arguments[0]).newbyteorder(kind.state[1])
        data = data.encode("latin1") if isinstance(data, str) else data
        return np.frombuffer(data, dtype).reshape(shape, order=order)


class _Chumpy(_Inert):
    def numbers(self) -> Any:
        if "x" in self.state:
            return self.state["x"].numbers()
        selected = self.state["a"].numbers().ravel()[self.state["idxs"].numbers()]
        return selected.reshape(self.state["preferred_shape"])


class _Columns(_Inert):
    layout = csc_matrix

    def numbers(self) -> Any:
        parts = tuple(self.state[key].numbers() for key in ("data", "indices", "indptr"))
        matrix = self.layout(parts, self.state.get("_shape") or self.state["shape"])
        if math.prod(matrix.shape) > _MAX_SPARSE_ENTRIES:
            raise InputError(
                f"has a sparse matrix past the limit of {_MAX_SPARSE_ENTRIES:,} entries"
            )
        matrix.check_format()
        return matrix.toarray()


class _Rows(_Columns):
    layout = csr_matrix


_STAND_INS: dict[tuple[str, str], Any] = {
    ("numpy", "_reconstruct"): _Array,
    ("numpy", "_frombuffer"): _Array,
    ("numpy", "ndarray"): _Inert,
    ("numpy", "dtype"): _Inert,
    ("numpy", "scalar"): _Inert,
    ("chumpy", "Ch"): _Chumpy,
    ("chumpy", "Select"): _Chumpy,
    ("scipy", "csc_matrix"): _Columns,
    ("scipy", "csr_matrix"): _Rows,
    ("_codecs", "encode"): lambda text, _encoding: text,
    **dict.fromkeys(
        [("copy_reg", "_reconstructor"), ("copyreg", "_reconstructor")], lambda kind, *_: kind()
    ),
    **{
        (module, name): _Inert
        for module in ("__builtin__", "builtins")
        for name in ("set", "object")
    },
}


class _Unpickler(pickle._Unpickler):
    """The one in Python: the one in C lets five bytes ask for a 32 GB memo."""

    def find_class(self, module: str, name: str) -> Any:
        stand_in = _STAND_INS.get((module.partition(".")[0], name))
        if stand_in is None:
            raise InputError(
                f"refers to {f'{module}.{name}'[:80]}, which no SMPL body does; it was not run"
            )
        return stand_in


def read_arrays(path: Path, keys: Sequence[str]) -> list[Floats]:
    if path.stat().st_size > MAX_PICKLE_BYTES:
        raise InputError(f"is larger than the limit of {MAX_PICKLE_BYTES >> 20} MB")
    with path.open("rb") as stream:
        try:
            content = _Unpickler(stream, encoding="latin1").load()
            return [as_numbers(content[key].numbers(), f"'{key}'").copy() for key in keys]
        except InputError:
            raise
        except Exception as error:  # Damaged pickles raise almost anything.
            raise InputError(
                f"not an SMPL body file ({type(error).__name__}: {str(error)[:80]})"
            ) from error
