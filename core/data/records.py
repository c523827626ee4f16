"""Values that are stored as JSON, and checked when they are read back."""

from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def _as_array(given: Any) -> np.ndarray:
    if isinstance(given, np.ndarray):
        return given
    array = np.reshape(given["values"], given["shape"])
    if array.dtype.kind not in "if" or not np.isfinite(array).all():
        raise ValueError("an array holds something other than numbers")
    return array


def _as_json(array: np.ndarray) -> dict[str, Any]:
    return {"shape": list(array.shape), "values": array.ravel().tolist()}


# Stored as its shape and its values in row-major order.
Array = Annotated[np.ndarray, PlainValidator(_as_array), PlainSerializer(_as_json)]
