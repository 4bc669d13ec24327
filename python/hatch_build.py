"""Builds the salvo program into the wheel, and tags the wheel for its platform."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Without cgo a Linux program needs no C library, so it suits glibc and musl alike.
PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}
LINKED_PLATFORMS = {**PLATFORMS, "linux/amd64": "linux_x86_64", "linux/arm64": "linux_aarch64"}


class GoProgram(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        checkout = Path(self.root).resolve().parent
        if self.target_name != "wheel" or not (checkout / "cmd" / "salvo").is_dir():
            raise SystemExit(
                "salvo-rl builds only as a wheel, from a whole checkout of salvo: "
                "run 'pip install ./python' or 'pip wheel --no-deps ./python' there."
            )
        if not shutil.which("go"):
            raise SystemExit(
                "Building salvo-rl from source needs Go, and there is no 'go' on the PATH. "
                "Install Go from https://go.dev/dl/, or install a ready-made wheel, which needs none."
            )
        system, processor, cgo = go(checkout, "env", "GOOS", "GOARCH", "CGO_ENABLED").split()
        platform = (LINKED_PLATFORMS if cgo == "1" else PLATFORMS).get(f"{system}/{processor}")
        if platform is None:
            raise SystemExit(f"salvo-rl has no wheel for {system}/{processor}, only for {', '.join(PLATFORMS)}.")

        self.scratch = tempfile.TemporaryDirectory()
        program = Path(self.scratch.name, "salvo.exe" if system == "windows" else "salvo")
        go(checkout, "build", "-trimpath", "-ldflags=-s -w", "-o", str(program), "./cmd/salvo")
        build_data["shared_scripts"][str(program)] = program.name
        build_data["extra_metadata"][str(checkout / "LICENSE")] = "LICENSE"
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()


def go(checkout: Path, *words: str) -> str:
    done = subprocess.run(
        ["go", *words], cwd=checkout, env={"CGO_ENABLED": "0", **os.environ}, capture_output=True, text=True
    )
    if done.returncode != 0:
        raise SystemExit(f"'go {words[0]}' failed:\n{done.stderr}")
    return done.stdout
