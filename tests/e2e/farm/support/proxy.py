#!/usr/bin/python3
"""proxy.py PROTO PORT: stands before a farm on loopback and injects faults.

It writes its own port to ./proxy.port, reads the present fault from ./fault on
every call, and appends each call's method to ./calls, and "stored" for each
result that it keeps.
"""

import concurrent.futures
import itertools
import pathlib
import subprocess
import sys
import threading

import grpc
from google.protobuf import descriptor_pb2, message_factory

OPTIONS = [("grpc.enable_http_proxy", 0)]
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
stages = itertools.chain([QUEUED], itertools.repeat(EXECUTING))


def parse(name, data=b""):
    return MESSAGES[f"reapi.{name}"].FromString(data)


class Call:
    def __init__(self, path, requests, context):
        self.path = path
        self.method = path.rpartition("/")[2]
        self.requests = list(requests)
        self.context = context

    def forward(self):
        try:
            return list(FARM.stream_stream(self.path)(iter(self.requests)))
        except grpc.RpcError as error:
            self.context.abort(error.code(), error.details())

    def edit(self, name, change):
        message = parse(name, self.forward()[-1])
        change(message)
        return [message.SerializeToString()]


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
        call.context.abort(grpc.StatusCode.NOT_FOUND, "evicted")


def failed_action(call):
    if call.method == "Execute":
        response = parse("ExecuteResponse")
        response.result.exit_code = 7
        response.result.stderr_raw = b"out of\ncheese\x1b"
        operation = parse("Operation")
        operation.done = True
        operation.response.value = response.SerializeToString()
        return [operation.SerializeToString()]


def cut_stream(call):
    """Ends each execution's stream early, so that the client must resume it."""
    if call.method == "Execute":
        operation = parse("Operation", call.forward()[-1])
        finished_operations[operation.name] = operation.SerializeToString()
        operation.done = False
        operation.ClearField("response")
        return [operation.SerializeToString()]
    if call.method == "WaitExecution":
        name = parse("WaitExecutionRequest", call.requests[0]).name
        return [finished_operations[name]]


def needs_header(call):
    given = dict(call.context.invocation_metadata()).get("authorization")
    if given != SECRET:
        call.context.abort(grpc.StatusCode.UNAUTHENTICATED, f"who is {given}?")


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
            call.context.abort(grpc.StatusCode.NOT_FOUND, "no such action")


def cache_only(call):
    """Acts as a version 2.2 server that keeps results but executes nothing."""
    return takes_results(call, executes=False)


def refuses_results(call):
    """Says that clients may write to the action cache, and then forbids it."""
    if call.method == "UpdateActionResult":
        call.context.abort(grpc.StatusCode.PERMISSION_DENIED, "read-only key")
    return takes_results(call)


def endless(call):
    """Keeps the first action in its queue, and starts the others but ends none."""
    if call.method == "Execute":
        metadata = parse("ExecuteOperationMetadata")
        metadata.stage = next(stages)
        operation = parse("Operation")
        operation.metadata.value = metadata.SerializeToString()
        return itertools.chain([operation.SerializeToString()], silence(call))


def note(event):
    with open("calls", "a") as calls:
        print(event, file=calls)


class Proxy(grpc.GenericRpcHandler):
    def service(self, details):
        def handle(requests, context):
            call = Call(details.method, requests, context)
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
