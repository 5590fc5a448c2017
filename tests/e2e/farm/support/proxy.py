#!/usr/bin/python3
"""proxy.py PROTO PORT: stands before a farm on loopback and injects faults.

It writes its own port to ./proxy.port, reads the present fault from ./fault on
every call, and appends each call's method to ./calls, and "stored" for each
result that it keeps. ./requests gets a line of JSON for each call, with its
RequestMetadata and digest function.
"""

import concurrent.futures
import itertools
import json
import pathlib
import subprocess
import sys
import threading
import time

import grpc
from google.protobuf import descriptor_pb2, json_format, message_factory

OPTIONS = [("grpc.enable_http_proxy", 0)]
METADATA = "build.bazel.remote.execution.v2.requestmetadata-bin"
DIGEST_REQUESTS = {
    "BatchUpdateBlobs": "BatchUpdateBlobsRequest",
    "Execute": "ExecuteRequest",
    "FindMissingBlobs": "DigestList",
    "GetActionResult": "GetActionResultRequest",
    "UpdateActionResult": "UpdateActionResultRequest",
}
SECRET = "Bearer open-sesame"


def load_messages(proto):
    command = ["protoc-c", "-I", proto.parent, "-o", "/dev/stdout", proto.name]
    files = descriptor_pb2.FileDescriptorSet.FromString(
        subprocess.check_output(command)
    )
    return message_factory.GetMessages(files.file)


MESSAGES = load_messages(pathlib.Path(sys.argv[1]))
FARM = grpc.insecure_channel(f"127.0.0.1:{sys.argv[2]}", OPTIONS)
FAULT = pathlib.Path("fault")
action_cache = {}
finished_operations = {}
QUEUED, EXECUTING = 2, 3
Code = grpc.StatusCode
retry_due = {}
stages = itertools.chain([QUEUED], itertools.repeat(EXECUTING))


def parse(name, data=b""):
    return MESSAGES[f"reapi.{name}"].FromString(data)


class Call:
    def __init__(self, path, requests, context):
        self.path = path
        self.method = path.rpartition("/")[2]
        self.requests = list(requests)
        self.context = context
        self.headers = dict(context.invocation_metadata())

    def forward(self):
        try:
            return list(FARM.stream_stream(self.path)(iter(self.requests)))
        except grpc.RpcError as error:
            self.context.abort(error.code(), error.details())

    def edit(self, name, change):
        message = parse(name, self.forward()[-1])
        change(message)
        return [message.SerializeToString()]


def pending(stage):
    metadata = parse("ExecuteOperationMetadata")
    metadata.stage = stage
    operation = parse("Operation")
    operation.name = "operations/pending"
    operation.metadata.value = metadata.SerializeToString()
    return operation.SerializeToString()


def finished(response):
    operation = parse("Operation")
    operation.done = True
    operation.response.value = response.SerializeToString()
    return [operation.SerializeToString()]


def status_of(code, delay_s=None):
    status = parse("Status")
    status.code, status.message = code.value
    if delay_s is not None:
        info = parse("RetryInfo")
        info.retry_delay.seconds = int(delay_s)
        info.retry_delay.nanos = int(delay_s % 1 * 1e9)
        status.details.add(
            type_url="type.googleapis.com/google.rpc.RetryInfo",
            value=info.SerializeToString(),
        )
    return status


def end_action(status):
    response = parse("ExecuteResponse")
    response.status.CopyFrom(status)
    return finished(response)


def count(event):
    return pathlib.Path("calls").read_text().split().count(event)


# Each fault returns the responses, or None to leave the call alone.


def silence(call):
    ended = threading.Event()
    if call.context.add_callback(ended.set):
        ended.wait()
    yield from ()


def straggler(call):
    return silence(call) if call.method == "Execute" else takes_results(call)


def garbage(call):
    return [b"\xff\xff\xff"] if call.method == "Execute" else None


def evicted(call):
    """Claims to have every blob until an execution has failed for lack of one."""
    if call.method == "FindMissingBlobs":
        return [b""]
    if call.method == "Execute":
        FAULT.write_text("none")


def wrong_digest(call):
    def flip(chunk):
        chunk.data = chunk.data[:-1] + bytes([chunk.data[-1] ^ 1])

    return call.edit("ReadResponse", flip) if call.method == "Read" else None


def lost_output(call):
    if call.method == "Read":
        FAULT.write_text("none")
        call.context.abort(Code.NOT_FOUND, "evicted")


def failed_action(call):
    if call.method == "Execute":
        response = parse("ExecuteResponse")
        response.result.exit_code = 7
        response.result.stderr_raw = b"out of\ncheese\x1b"
        return finished(response)


def cut_stream(call):
    """Ends each execution's stream early, so that the client must resume it."""
    if call.method == "Execute":
        operation = parse("Operation", call.forward()[-1])
        finished_operations[operation.name] = operation.SerializeToString()
        operation.done = False
        operation.ClearField("response")
        return [operation.SerializeToString()]
    if call.method == "WaitExecution":
        name = parse("OperationName", call.requests[0]).name
        return [finished_operations[name]]


def needs_header(call):
    given = call.headers.get("authorization")
    if given != SECRET:
        call.context.abort(Code.UNAUTHENTICATED, f"who is {given}?")


def takes_results(call, executes=True):
    """Acts as a server whose action cache clients may write to."""

    def offer(capabilities):
        capabilities.execution.exec_enabled = executes
        capabilities.cache.action_cache.update_enabled = True
        if not executes:
            capabilities.high_api_version.minor = 2

    if call.method == "GetCapabilities":
        return call.edit("ServerCapabilities", offer)
    if call.method == "UpdateActionResult":
        request = parse("UpdateActionResultRequest", call.requests[0])
        key = request.instance_name, request.action_digest.hash
        action_cache[key] = request.action_result.SerializeToString()
        note("stored")
        return [action_cache[key]]
    if call.method == "GetActionResult":
        request = parse("GetActionResultRequest", call.requests[0])
        key = request.instance_name, request.action_digest.hash
        if key in action_cache:
            return [action_cache[key]]
        if not executes:
            call.context.abort(Code.NOT_FOUND, "no such action")


def cache_only(call):
    """Acts as a version 2.2 server that keeps results but executes nothing."""
    return takes_results(call, executes=False)


def refuses_results(call):
    """Says that clients may write to the action cache, and then forbids it."""
    if call.method == "UpdateActionResult":
        call.context.abort(Code.PERMISSION_DENIED, "read-only key")
    return takes_results(call)


def refuses_writes(call):
    """Acts as bazel-remote does for a client that has not logged in."""
    if call.method in ("BatchUpdateBlobs", "Write", "UpdateActionResult"):
        call.context.abort(Code.UNAUTHENTICATED, "reads only")
    return cache_only(call)


def full_cache(call):
    if call.method == "UpdateActionResult":
        call.context.abort(Code.RESOURCE_EXHAUSTED, "no room")
    return cache_only(call)


def drops_results(call):
    """Says that it has stored a result, and has not."""
    if call.method == "UpdateActionResult":
        request = parse("UpdateActionResultRequest", call.requests[0])
        return [request.action_result.SerializeToString()]
    return takes_results(call)


def drops_uploads(call):
    return [b""] if call.method == "BatchUpdateBlobs" else takes_results(call)


def after_first_action(call, first):
    """Answers the first execution with `first`, and holds look-ups until then.

    So the link still needs the farm when that execution has gone wrong.
    """
    if call.method == "Execute" and count("Execute") == 1:
        return first()
    if call.method == "GetActionResult":
        metadata = parse("RequestMetadata", call.headers[METADATA])
        while "main.c" not in metadata.target_id and call.context.is_active():
            if pathlib.Path("go-on").exists():
                break
            time.sleep(0.02)


def first_times_out(call):
    timed_out = status_of(Code.DEADLINE_EXCEEDED)
    return after_first_action(call, lambda: end_action(timed_out))


def first_is_forbidden(call):
    return after_first_action(
        call, lambda: call.context.abort(Code.PERMISSION_DENIED, "reads only")
    )


def first_finds_no_room(call):
    """Acts as a server that has no queue, and is full for one action."""
    if call.method == "Execute":
        if "main.c" in parse("RequestMetadata", call.headers[METADATA]).target_id:
            call.context.abort(Code.UNAVAILABLE, "all executors are busy")
    return after_first_action(call, lambda: None)


def cancelled_once(call):
    """Another client has cancelled the operation that it shared with this one."""
    if call.method == "Execute":
        FAULT.write_text("none")
        return end_action(status_of(Code.CANCELLED))


def refuse_for(call, code, delay_s):
    details = status_of(code, delay_s).SerializeToString()
    call.context.set_trailing_metadata([("grpc-status-details-bin", details)])
    call.context.abort(code, "come back later")


def puts_off(call):
    """Puts an execution off more often than a step is tried, in both ways."""
    delay_s = 0.25
    if call.method != "Execute":
        return None
    if time.monotonic() < retry_due.get(call.method, 0):
        note("early")
    retry_due[call.method] = time.monotonic() + delay_s
    if count("Execute") <= 2:
        return end_action(status_of(Code.RESOURCE_EXHAUSTED, delay_s))
    if count("Execute") <= 4:
        refuse_for(call, Code.UNAVAILABLE, delay_s)


def puts_off_for_long(call):
    if call.method == "Execute":
        refuse_for(call, Code.RESOURCE_EXHAUSTED, 3600)


def long_queue(call):
    """Says nothing of a queued action until it has been pinged eight times."""

    def wait():
        yield pending(QUEUED)
        before = count("GetCapabilities")
        while count("GetCapabilities") < before + 8 and call.context.is_active():
            time.sleep(0.02)
        yield from call.forward()

    return wait() if call.method == "Execute" else None


def dies_with_queue(call):
    if call.method == "Execute":
        FAULT.write_text("silence")
        return itertools.chain([pending(QUEUED)], silence(call))


def endless(call):
    """Keeps the first action in its queue, and starts the others but ends none."""
    if call.method == "Execute":
        return itertools.chain([pending(next(stages))], silence(call))
    if call.method == "CancelOperation":
        note("cancelled:" + parse("OperationName", call.requests[0]).name)
        return [b""]


def describe(call):
    metadata = parse("RequestMetadata", call.headers.get(METADATA, b""))
    fields = json_format.MessageToDict(metadata, preserving_proto_field_name=True)
    if call.method in DIGEST_REQUESTS:
        request = parse(DIGEST_REQUESTS[call.method], call.requests[0])
        fields["digest_function"] = request.digest_function
    with open("requests", "a") as requests:
        print(json.dumps({"method": call.method, **fields}), file=requests)


def note(event):
    with open("calls", "a") as calls:
        print(event, file=calls)


class Proxy(grpc.GenericRpcHandler):
    def service(self, details):
        def handle(requests, context):
            call = Call(details.method, requests, context)
            describe(call)
            note(call.method)
            fault = globals().get(FAULT.read_text().strip())
            responses = fault(call) if fault else None
            yield from call.forward() if responses is None else responses

        return grpc.stream_stream_rpc_method_handler(handle)


server = grpc.server(concurrent.futures.ThreadPoolExecutor(32), [Proxy()])
port = server.add_insecure_port("127.0.0.1:0")
server.start()
pathlib.Path("proxy.port").write_text(str(port))
server.wait_for_termination()
