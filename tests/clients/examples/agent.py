"""The whole loop over gRPC: python agent.py HOST:PORT, with AGENTIC_HTML_API_KEY if the server is hosted.

It makes each element that a reviewer points at say what their note says. It needs grpcio-tools, and the stubs:

    python -m grpc_tools.protoc -I proto --python_out=. --grpc_python_out=. proto/agentic_html/v1/*.proto
"""

import os
import sys
import time
import uuid
from collections.abc import Callable
from typing import Any

import grpc
from agentic_html.v1 import annotations_pb2 as notes
from agentic_html.v1 import patches_pb2 as patches
from agentic_html.v1 import runs_pb2 as runs
from agentic_html.v1 import sessions_pb2 as sessions
from agentic_html.v1.service_pb2_grpc import AgenticHtmlServiceStub

KEY = os.environ.get("AGENTIC_HTML_API_KEY")
METADATA = [("authorization", f"Bearer {KEY}")] if KEY else []


def call(rpc: Callable, request: Any) -> Any:
    """Tries again while the server is away. The key makes a repeated change happen once."""
    if "idempotency_key" in request.DESCRIPTOR.fields_by_name:
        request.idempotency_key = str(uuid.uuid4())
    for pause in (0.2, 0.5, 1, 2, 4, 8, 15):
        try:
            return rpc(request, metadata=METADATA, timeout=60)
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.UNAVAILABLE:
                raise
            time.sleep(pause)
    return rpc(request, metadata=METADATA, timeout=60)


def main(address: str) -> None:
    client = AgenticHtmlServiceStub(grpc.insecure_channel(address))
    opened = call(client.PreviewHtml, sessions.PreviewHtmlRequest(html="<h1>Hello</h1>"))
    print(opened.version_id, opened.url, flush=True)
    while True:
        waited = call(client.WaitForSubmission, notes.WaitForSubmissionRequest(session_id=opened.session_id))
        if waited.finished:
            return
        for note in waited.annotations[:1]:
            run = call(client.StartRun, runs.StartRunRequest(base_version_id=waited.version_id)).run_id
            patch = patches.Patch(
                selector=note.anchor_element.selector,
                action=patches.ACTION_SET_TEXT,
                content=note.comment,
                annotation_id=note.id,
            )
            call(client.ApplyPatch, patches.ApplyPatchRequest(version_id=waited.version_id, patches=[patch]))
            call(client.ResolveAnnotation, notes.ResolveAnnotationRequest(annotation_id=note.id))
            call(client.FinishRun, runs.FinishRunRequest(run_id=run, status=runs.RUN_OUTCOME_COMMITTED))


if __name__ == "__main__":
    main(sys.argv[1])
