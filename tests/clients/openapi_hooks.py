"""Gives each operation a tenant of its own and real ids, so that Schemathesis sees data as well as refusals."""

import functools
import os
import re

import requests
import schemathesis

OF_THE_OPERATOR = {"create_tenant", "list_tenants", "set_quotas", "delete_tenant"}
# The refusals that come from the shape of a request alone.
MISSHAPEN = re.compile(r"is not a parameter|must be (from|one of|a string|a number|a whole|an array|an object|true)")


def call(key, command, **arguments):
    headers = {"Authorization": f"Bearer {key}"}
    return requests.post(f"{os.environ['ORIGIN']}/v1/tools/{command}", json=arguments, headers=headers).json()["data"]


@functools.cache
def stage(command):
    tenant = call(os.environ["OPERATOR_KEY"], "create_tenant", name=command)
    key = tenant["api_key"]
    page = call(key, "preview_html", html="<h1>Ship</h1><p>Soon")
    version, session = page["version_id"], page["session_id"]
    note = {"anchor_element": {"selector": "h1"}, "comment": "Louder"}
    real = {
        **dict.fromkeys(["version_id", "version_a", "version_b", "parent_id", "base_version_id"], version),
        **call(key, "submit_annotations", version_id=version, annotations=[note])["receipts"][0],
        "tenant_id": tenant["tenant_id"],
        "session_id": session,
        "selector": "h1",
        "annotations": [note],
        "patches": [{"selector": "h1", "action": "set_text", "content": "Sail"}],
        "timeout_s": 0,
    }
    if re.search("napkin|sketch|capture_page|make_page", command):
        sketch = call(key, "create_sketch")
        real.update(session_id=sketch["session_id"], version_id=sketch["version_id"])
    if re.search("_run|_step", command) and command != "start_run":
        real["run_id"] = call(key, "start_run", base_version_id=version)["run_id"]
    return os.environ["OPERATOR_KEY"] if command in OF_THE_OPERATOR else key, real


@schemathesis.hook
def before_call(context, case, kwargs):
    key, real = stage(case.operation.definition.raw["operationId"])

    # Only the good key is swapped, so that the calls with a missing or wrong one stay so.
    def with_the_tenants_key(request):
        if request.headers.get("Authorization") == f"Bearer {os.environ['OPERATOR_KEY']}":
            request.headers["Authorization"] = f"Bearer {key}"
        return request

    kwargs["auth"] = with_the_tenants_key
    schema = case.operation.definition.raw["requestBody"]["content"]["application/json"]["schema"]
    if isinstance(case.body, dict) and case.meta.generation.mode.is_positive:
        case.body = {**case.body, **{name: value for name, value in real.items() if name in schema["properties"]}}


@schemathesis.check
def a_valid_request_is_never_misshapen(context, response, case):
    if response.status_code == 200:
        with open(os.environ["ANSWERED"], "a") as answered:
            print(case.path, file=answered)
    elif case.meta.generation.mode.is_positive:
        assert not MISSHAPEN.search(response.json()["error"]["message"]), "the document allows this request"
