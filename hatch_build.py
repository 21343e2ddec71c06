"""Adds ONNX Runtime to the dependencies only where it can be installed. Without it, miner works on text alone.

A dependency's marker cannot name the C library or the version of macOS, so those are asked of the machine that builds.
"""

import platform
import sys
import sysconfig
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface

# The oldest macOS for which some release of ONNX Runtime has a wheel, by Python's minor version.
OLDEST_MACOS = {11: 11, 12: 11, 13: 13, 14: 14}


def has_onnx_runtime() -> bool:
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        return False
    if sys.platform == "darwin":
        return int(platform.mac_ver()[0].partition(".")[0]) >= OLDEST_MACOS.get(sys.version_info.minor, 14)
    return sys.platform != "linux" or platform.libc_ver()[0] == "glibc"


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        runtime = [f"{name}; {' '.join(self.config['onnx-where'].split())}" for name in self.config["onnx"]]
        metadata["dependencies"] = self.config["always"] + (runtime if has_onnx_runtime() else [])
