"""Compiles the repository's protos, as any Python user would, and makes them importable."""

import sys
import tempfile
from importlib import resources
from pathlib import Path

from grpc_tools import protoc

REPO = Path(__file__).resolve().parents[2]

_generated = tempfile.TemporaryDirectory(prefix="agentic-html-stubs-")
_arguments = [
    f"--proto_path={REPO / 'proto'}",
    f"--proto_path={resources.files('grpc_tools') / '_proto'}",
    f"--python_out={_generated.name}",
    f"--grpc_python_out={_generated.name}",
    *map(str, (REPO / "proto").rglob("*.proto")),
]
if protoc.main(["protoc", *_arguments]) != 0:
    raise ImportError("protoc refused the protos")
GENERATED: str = _generated.name
sys.path.append(GENERATED)
