"""A network in ONNX form, run on the CPU by ONNX Runtime."""

import os
from functools import cached_property
from typing import Any

import numpy as np


class Network:
    """Takes one (n, channel, row, column) float32 array, and gives a list of arrays.

    A call uses one core. Callers share their slices among threads, with the work before and after.

    Attributes:
        content: the bytes of its `.onnx` file.
    """

    def __init__(self, content: bytes) -> None:
        self.content = content

    def __call__(self, images: np.ndarray) -> list[np.ndarray]:
        name = self._session.get_inputs()[0].name
        return self._session.run(None, {name: np.ascontiguousarray(images, np.float32)})

    def check(self) -> None:
        """Load it now. Raises `ValueError` if the file holds no network."""
        self._session.get_inputs()

    @property
    def settings(self) -> dict[str, str]:
        """What its maker noted in the file. Raises `ValueError` if that is no network."""
        return self._session.get_modelmeta().custom_metadata_map

    @cached_property
    def _session(self) -> Any:
        # Its official builds report to their maker unless this is set before they are loaded.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3  # errors, which are raised anyway
        options.intra_op_num_threads = 1
        try:
            return onnxruntime.InferenceSession(self.content, options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors have no narrower base
            raise ValueError("The file holds no network that ONNX Runtime can run.") from error
