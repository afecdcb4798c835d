"""What one client may take, and that the others are served meanwhile."""

import json
import queue
import socket

import grpc
import pytest
from callers import ADMIN, WITH_TOKENS, Caller, path_of, request_for
from harness import HILLS, error_of, eventually, peak_megabytes, query
from viewer import at, feeds

VIEW = {"settings": {"feeds": feeds("height"), "view_distance": 10}, "viewers": [at(32, 32)]}


def two_players(serve, *flags, recipe=HILLS):
    admin = Caller(serve(*flags, recipes=[recipe], env=WITH_TOKENS), ADMIN)
    return admin.mint(**{"*": "edit"}), admin.mint(**{"*": "edit"})


def test_limits_hold_where_a_server_is_shared(hills, serve):
    def limits(caller):
        found = caller("GetWorld").limits
        return found.client_rate, found.client_calls, found.client_streams

    assert limits(Caller(hills)) == (0, 0, 0)
    assert limits(two_players(serve)[0]) == (5000, 1024, 64)
    assert limits(Caller(serve("--allow-anonymous", "--client-rate", "0", recipes=[HILLS]))) == (0, 1024, 64)


@pytest.mark.parametrize("flag", ["--client-streams", "--client-calls"])
def test_open_calls_are_counted_for_each_client(serve, flag):
    greedy, other = two_players(serve, flag, "3")
    streams = [greedy.open_view()[0] for _ in range(3)]
    code, message = error_of(lambda: greedy.open_view()[0])
    assert code == "RESOURCE_EXHAUSTED" and flag in message and "3" in message
    assert greedy.over_socket("StreamView", **VIEW)[0] == "RESOURCE_EXHAUSTED"
    assert (greedy.over_grpc("GetWorld")[0] == "OK") == (flag == "--client-streams")
    assert other.over_grpc("StreamView", **VIEW)[0] == "OK"
    streams.pop().cancel()
    eventually(lambda: greedy.over_grpc("StreamView", **VIEW)[0] == "OK")
    for stream in streams:
        stream.cancel()
    eventually(lambda: greedy.server.metric("calls_open") == 0)


def test_the_rate_counts_calls_and_stream_messages(serve):
    greedy, other = two_players(serve, "--client-rate", "50")
    stream = greedy.open_view()[0]
    for x in range(10_000):
        stream.send(request_for("StreamView", {"viewers": [at(x, 0)]}))
    code, message = error_of(lambda: list(stream))
    assert code == "RESOURCE_EXHAUSTED" and "--client-rate" in message
    assert any(greedy.fetch("/v1/worlds").status == 429 for _ in range(10_000))
    assert other.over_grpc("GetWorld")[0] == "OK"
    eventually(lambda: greedy.fetch("/v1/worlds").status == 200)

    guesser = Caller(greedy.server, "trn_" + "0" * 16 + "_" + "0" * 48)
    assert any(guesser.over_grpc("GetWorld")[0] == "RESOURCE_EXHAUSTED" for _ in range(10_000))
    assert other.over_grpc("GetWorld")[0] == "OK"


@pytest.mark.parametrize("proxy, believed", [("127.0.0.0/8", True), ("192.0.2.1", False)])
def test_only_a_trusted_proxy_says_who_is_calling(serve, proxy, believed):
    server = serve("--client-streams", "1", "--trusted-proxy", proxy, recipes=[HILLS])
    first, forger, second = (Caller(server, headers={"x-forwarded-for": hops})
                             for hops in ("198.51.100.1", "198.51.100.9, 198.51.100.1", "198.51.100.2"))
    stream = first.open_view()[0]
    for transport in ("over_grpc", "over_http"):
        assert getattr(forger, transport)("StreamView", **VIEW)[0] == "RESOURCE_EXHAUSTED"
        eventually(lambda: server.metric("calls_open") == 1)
        assert getattr(second, transport)("StreamView", **VIEW)[0] == ("OK" if believed else "RESOURCE_EXHAUSTED")
    stream.cancel()


def test_one_address_cannot_take_all_connections(serve):
    server = serve("--client-calls", "4", recipes=[HILLS])
    host, port = server.http_address.split(":")

    def is_served(source):
        with socket.create_connection((host, port), 60, (source, 0)) as link:
            try:
                link.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
                return link.recv(100).startswith(b"HTTP/1.1 200")
            except ConnectionError:
                return False

    idle = [socket.create_connection((host, port)) for _ in range(4)]
    assert not is_served("127.0.0.1") and is_served("127.0.0.2")
    idle.pop().close()
    eventually(lambda: is_served("127.0.0.1"))


def test_a_request_of_countless_empty_items_is_refused_unparsed(hills):
    call = hills.channel.unary_stream("/terrane.v1.TileService/GetTiles")
    tile = request_for("GetTiles", {"tiles": [{}]}).SerializeToString()
    code, message = error_of(lambda: list(call(tile * 2_000_000)))
    assert code == "INVALID_ARGUMENT" and "lists over" in message and "65536" in message
    assert "lists over" in Caller(hills).over_grpc("StreamView", settings={"feeds": [{}] * 600_000})[1]
    refusal = Caller(hills).fetch(f"/v1{path_of('GetTiles')}", json.dumps({"tiles": [{}] * 600_000}))
    assert refusal.status == 400 and b"lists over" in refusal.body


def test_a_request_takes_no_memory_on_its_senders_word(serve):
    player, _ = two_players(serve)
    server = player.server
    call = server.channel.unary_stream(path_of("GetTiles"))
    before = peak_megabytes(server)
    assert error_of(lambda: list(call(bytes(300 << 20), compression=grpc.Compression.Gzip)))[0] == "UNIMPLEMENTED"

    def announce(token):
        link = socket.create_connection(tuple(server.http_address.split(":")), 60)
        link.sendall(f"POST /v1{path_of('GetTiles')} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
                     f"Content-Length: {4 << 20}\r\nExpect: 100-continue\r\n\r\n".encode())
        return link, link.recv(12)[9:]

    assert announce("a-guess")[1] == b"401" and player.over_grpc("GetWorld")[0] == "OK"
    links = [announce(player.token) for _ in range(70)]
    assert {status for _, status in links[:60]} == {b"100"} and links[-1][1] == b"429"
    assert peak_megabytes(server) - before < 100
    for link, _ in links:
        link.close()


def test_a_stream_that_says_nothing_is_checked_and_counted(serve):
    greedy, _ = two_players(serve, "--client-calls", "3")
    assert greedy.over_grpc("GetWorld")[0] == "OK"
    silence = queue.SimpleQueue()
    stranger = Caller(greedy.server).open("StreamView", iter(silence.get, None))
    assert error_of(lambda: next(stranger))[0] == "UNAUTHENTICATED"
    streams = [greedy.open("StreamView", iter(silence.get, None)) for _ in range(5)]
    eventually(lambda: sum(stream.done() for stream in streams) >= 2)
    assert {stream.code().name for stream in streams if stream.done()} == {"RESOURCE_EXHAUSTED"}
    for _ in range(6):
        silence.put(None)


def test_a_view_that_is_too_much_to_plan_is_refused(serve):
    greedy, other = two_players(serve)
    crowd = [at(x, 0, velocity={"x": 500}) for x in range(4096)]
    code, message = greedy.over_grpc("StreamView", viewers=crowd, settings={
        "feeds": feeds("height"), "view_distance": 1e7, "detail_distance": 1e7})
    assert code == "RESOURCE_EXHAUSTED" and "planning this view" in message
    assert other.over_grpc("StreamView", viewers=crowd, settings={
        "feeds": feeds("height") + [{**feed, "reach": 100} for feed in feeds("vegetation", "nav")],
        "view_distance": 100})[0] == "OK"


def test_a_scattered_probe_works_on_few_points_at_once(serve):
    admin = Caller(serve("--threads", "1", env=WITH_TOKENS), ADMIN)
    greedy, other = admin.mint(**{"*": "read"}), admin.mint(**{"*": "read"})
    points = [{"x": 6000 * (i % 64), "z": 6000 * (i // 64)} for i in range(4096)]
    call = greedy.open("Probe", iter([request_for("Probe", {"points": points})]))
    eventually(lambda: admin.server.metric("steps_pending") > 8)
    assert other.over_grpc("GetHeightTile", world="classic")[0] == "OK"
    assert admin.server.metric("steps_pending") < 4096 and not call.done()
    call.cancel()


def test_queued_requests_are_bounded_in_bytes(serve):
    greedy, other = two_players(serve)
    request = request_for("GetTiles", {"tiles": [query("height")] * 65536})
    unread = []

    def ask():
        unread.append(greedy.open("GetTiles", iter([request])))
        next(unread[-1])

    code, message = error_of(lambda: [ask() for _ in range(40)])
    assert code == "RESOURCE_EXHAUSTED" and "256 MB" in message and len(unread) > 16
    assert other.over_grpc("GetHeightTile")[0] == "OK"
    for call in unread:
        call.cancel()


def test_a_greedy_client_does_not_keep_another_waiting(serve):
    """Counted in tiles, not in time. Each takes long enough for the queue to stay full."""
    recipe = ('name = "a"\ngrid.cells = 512\n[[height]]\ntype = "noise"\nbasis = "cellular"\n'
              'wavelength = 100000\noctaves = 16\nwarp = 50')
    greedy, other = two_players(serve, "--threads", "1", recipe=recipe)
    server = greedy.server
    calls = [greedy.open("GetTiles", iter([request_for("GetTiles", {
        "tiles": [query("height", x, z) for x in range(1000)], "headers_only": True})])) for z in range(15)]
    eventually(lambda: server.metric("tiles_pending") >= 200)
    before = server.generated()
    other("GetHeightTile", address={"x": -1})
    assert server.generated() - before < 100
    for call in calls:
        call.cancel()
