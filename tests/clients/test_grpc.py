"""A grpcio client with default settings: replies of at most 4 MB, and 8 KB of metadata."""

import json
import os
import subprocess
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path

import grpc
from grpc_status import rpc_status

from stubs import REPO  # Before the generated modules, which it makes.

from agentic_html.v1 import activity_pb2 as activity
from agentic_html.v1 import annotation_pb2 as note
from agentic_html.v1 import annotations_pb2 as notes
from agentic_html.v1 import documents_pb2 as documents
from agentic_html.v1 import error_codes_pb2 as codes
from agentic_html.v1 import errors_pb2 as errors
from agentic_html.v1 import patches_pb2 as patches
from agentic_html.v1 import runs_pb2 as runs
from agentic_html.v1 import sessions_pb2 as sessions
from agentic_html.v1 import versions_pb2 as versions
from agentic_html.v1.service_pb2_grpc import AgenticHtmlServiceStub

BINARY = REPO / os.environ.get("AGENTIC_HTML_BIN", "target/debug/agentic-html")
PAGE = b"<!DOCTYPE html>\r\n<H1 class='top'>Ship</H1>\r\n<ul><li>Basic<li>Plus</ul>\r\n"
MIB = 1 << 20


def set_text(selector: str, content: str, annotation_id: str | None = None) -> patches.Patch:
    return patches.Patch(
        selector=selector, action=patches.ACTION_SET_TEXT, content=content, annotation_id=annotation_id
    )


class GrpcClient(unittest.TestCase):
    def setUp(self) -> None:
        project = tempfile.TemporaryDirectory()
        self.addCleanup(project.cleanup)
        self.file = Path(project.name).resolve() / "page.html"
        self.file.write_bytes(PAGE)

        server = subprocess.Popen(
            [BINARY, "serve", "--json", "--port", "0", "--project", project.name],
            env={"AGENTIC_HTML_RENDER_ALLOW": "none", "AGENTIC_HTML_LOG": "warn"},
            stdout=subprocess.PIPE,
        )
        self.addCleanup(server.communicate)
        self.addCleanup(server.kill)
        port = json.loads(server.stdout.readline())["port"]

        os.environ["no_grpc_proxy"] = "127.0.0.1"
        channel = grpc.insecure_channel(f"127.0.0.1:{port}")
        self.addCleanup(channel.close)
        self.client = AgenticHtmlServiceStub(channel)

    def open_file(self) -> sessions.PreviewHtmlResponse:
        return self.client.PreviewHtml(sessions.PreviewHtmlRequest(file_path=str(self.file)))

    def export(self, version_id: str) -> bytes:
        page = bytearray()
        while True:
            piece = self.client.ExportVersion(
                versions.ExportVersionRequest(version_id=version_id, offset=len(page), max_bytes=3 * MIB)
            )
            page += piece.content_base64
            if not piece.HasField("next_offset"):
                return bytes(page)

    def refusal(self, rpc: Callable, request: object) -> tuple[grpc.StatusCode, errors.Error]:
        with self.assertRaises(grpc.RpcError) as refused:
            rpc(request)
        error = errors.Error()
        self.assertTrue(rpc_status.from_call(refused.exception).details[0].Unpack(error))
        return refused.exception.code(), error

    def test_the_loop(self) -> None:
        client, opened = self.client, self.open_file()
        stream = client.StreamActivity(activity.StreamActivityRequest(session_id=opened.session_id), timeout=60)
        self.addCleanup(stream.cancel)

        waiting = client.WaitForSubmission.future(notes.WaitForSubmissionRequest(session_id=opened.session_id))
        asked = note.AnnotationInput(anchor_element=note.AnchorInput(selector="h1"), comment="Say more")
        client.SubmitAnnotations(notes.SubmitAnnotationsRequest(version_id=opened.version_id, annotations=[asked]))
        submission = waiting.result()
        (received,) = submission.annotations
        self.assertEqual(received.comment, "Say more")

        head, selector = submission.version_id, received.anchor_element.selector
        run = client.StartRun(runs.StartRunRequest(base_version_id=head)).run_id
        client.ReportStep(runs.ReportStepRequest(run_id=run, kind=runs.STEP_KIND_THINKING, summary="Rewording"))
        region = client.GetRegion(documents.GetRegionRequest(version_id=head, selector=selector))
        edit = set_text(selector, f"{region.text} faster", received.id)
        applied = client.ApplyPatch(patches.ApplyPatchRequest(version_id=head, patches=[edit], run_id=run))
        resolved = client.ResolveAnnotation(notes.ResolveAnnotationRequest(annotation_id=received.id))
        client.FinishRun(runs.FinishRunRequest(run_id=run, status=runs.RUN_OUTCOME_COMMITTED))

        self.assertEqual(self.file.read_bytes(), PAGE.replace(b"Ship", b"Ship faster"))
        self.assertEqual(list(resolved.annotation.addressed_in), [applied.new_version_id])
        # Each `in` reads the stream up to that event, so this checks their order too.
        seen = (reply.event.type for reply in stream)
        for expected in ["annotations_submitted", "run_started", "run_step", "version_committed", "run_done"]:
            self.assertTrue(expected in seen, expected)

    def test_a_page_of_10_mib_goes_in_and_comes_out(self) -> None:
        rows = (b"<p id=row%05d>%s</p>\n" % (row, b"Plain words. " * 80) for row in range(10_000))
        page = b"<!doctype html><h1>Long</h1>\n" + b"".join(rows)
        self.assertGreaterEqual(len(page), 10 * MIB)

        first = self.client.PreviewHtml(sessions.PreviewHtmlRequest(html_base64=page)).version_id
        applied = self.client.ApplyPatch(patches.ApplyPatchRequest(version_id=first, patches=[set_text("h1", "Cut")]))
        # `assertEqual` would print both pages.
        self.assertTrue(self.export(first) == page)
        self.assertTrue(self.export(applied.new_version_id) == page.replace(b"Long", b"Cut"))

    def test_the_error_for_1000_failed_patches_can_be_read(self) -> None:
        misses = [set_text(f"#absent-{index}-{'é' * 60}", "x") for index in range(1000)]
        request = patches.ApplyPatchRequest(version_id=self.open_file().version_id, patches=misses)
        # Between its soft and hard limits for metadata, grpcio drops a reply only some of the time.
        for _ in range(10):
            status, error = self.refusal(self.client.ApplyPatch, request)
            self.assertEqual(status, grpc.StatusCode.FAILED_PRECONDITION)
        self.assertEqual(error.code, codes.ERROR_CODE_PATCH_ALL_FAILED)
        self.assertEqual((error.details.total, error.details.truncated), (1000, True))
        first = error.details.failed_patches[0]
        self.assertEqual((first.code, first.selector), (patches.FAILURE_CODE_ANCHOR_NOT_FOUND, misses[0].selector))
        self.assertEqual(self.file.read_bytes(), PAGE)
