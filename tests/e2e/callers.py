"""Any call, with any token, over each of the three transports."""

import importlib
import json
import queue

import grpc
import websocket
from google.protobuf import json_format, symbol_database
from harness import ROOT, fetch
from viewer import at, feeds

ADMIN = "an-admin's/token=(0123456789)"
WITH_TOKENS = {"TERRANE_ADMIN_TOKEN": ADMIN}
CODES = {code.value[0]: code.name for code in grpc.StatusCode}

# By their short names, which are unique.
METHODS = {method.name: method
           for file in (ROOT / "proto/terrane/v1").glob("*.proto")
           for service in importlib.import_module(f"terrane.v1.{file.stem}_pb2").DESCRIPTOR.services_by_name.values()
           for method in service.methods}


def class_of(descriptor):
    return symbol_database.Default().GetSymbol(descriptor.full_name)


def path_of(name):
    return f"/{METHODS[name].containing_service.full_name}/{name}"


def request_for(name, fields):
    return class_of(METHODS[name].input_type)(**fields)


class Caller:
    """Each `over_` method gives the code that a call ends with, and all that came back as text."""

    def __init__(self, server, token=None, headers=None, channel=None):
        self.server, self.token = server, token
        self.channel = channel or server.channel
        self.headers = {**(headers or {}), **({"authorization": f"Bearer {token}"} if token else {})}

    def open(self, name, requests):
        """The call's replies, as they come."""
        return self.channel.stream_stream(
            path_of(name), lambda request: request.SerializeToString(), class_of(METHODS[name].output_type).FromString
        )(requests, metadata=list(self.headers.items()), timeout=120)

    def open_view(self, kind="height"):
        """A small view stream, and its first message. `send` on the stream takes further requests."""
        requests = queue.SimpleQueue()
        requests.put(request_for("StreamView", {"settings": {"feeds": feeds(kind), "view_distance": 10},
                                                "viewers": [at(32, 32)]}))
        replies = self.open("StreamView", iter(requests.get, None))
        replies.send = requests.put
        if not replies.add_callback(lambda: requests.put(None)):
            requests.put(None)
        return replies, next(replies)

    def all(self, method, /, **fields):
        return list(self.open(method, iter([request_for(method, fields)])))

    def __call__(self, method, /, **fields):
        return self.all(method, **fields)[0]

    def mint(self, lifetime=0, **worlds):
        grants = [{"world": world, "rights": f"RIGHTS_{rights.upper()}"} for world, rights in worlds.items()]
        made = self("CreateToken", grants=grants, lifetime_seconds=lifetime)
        caller = Caller(self.server, made.secret)
        caller.id = made.token.id
        return caller

    def over_grpc(self, method, /, **fields):
        try:
            return "OK", str(self.all(method, **fields))
        except grpc.RpcError as error:
            return error.code().name, error.details()

    def fetch(self, path, body=None, **headers):
        return fetch(self.server, path, body, {**self.headers, **headers})

    def over_http(self, method, /, **fields):
        body = json_format.MessageToJson(request_for(method, fields))
        response = self.fetch(f"/v1{path_of(method)}", body, **{"content-type": "application/json"})
        return "OK" if response.status == 200 else CODES[json.loads(response.body)["code"]], response.body.decode()

    def over_socket(self, method, /, **fields):
        """With the token where a page has to put it."""
        encoded = "".join(one if one.isalnum() else f"%{ord(one):02x}" for one in self.token or "")
        socket = websocket.create_connection(
            f"ws://{self.server.http_address}/v1{path_of(method)}", timeout=120, http_no_proxy=["127.0.0.1"],
            subprotocols=["terrane", f"bearer.{encoded}"] if self.token else None)
        socket.send_binary(request_for(method, fields).SerializeToString())
        socket.send("")
        replies = []
        while isinstance(frame := socket.recv(), bytes):
            replies.append(class_of(METHODS[method].output_type).FromString(frame))
        socket.close()
        end = json.loads(frame)
        return CODES[end["code"]], str(replies) + end["message"]
