"""Tiles and calls on the HTTP port."""

import hashlib
import http.client
import json
import socket

import pytest
import websocket
from google.protobuf import json_format
from google.protobuf.internal.decoder import _DecodeVarint32
from harness import HILLS, SLOW, eventually, fetch, query, run
from terrane.v1 import tile_service_pb2, world_service_pb2
from viewer import OverSocket

TILE = "/v1/worlds/hills/tiles/height/0/-3/5.r32"
GET_WORLD = "/v1/terrane.v1.WorldService/GetWorld"
GET_TILES = "/v1/terrane.v1.TileService/GetTiles"
PROTOBUF = {"Content-Type": "application/x-protobuf"}


@pytest.mark.parametrize("kind, file_format, options", [
    ("height", "r32", {}), ("splat", "u8", {}), ("vegetation", "csv", {"profile": "mobile"}),
    ("water", "r32", {}), ("water", "json", {}), ("mask", "png", {"mask": "high"}), ("control", "png", {}),
    ("color", "png", {"season": "autumn"}), ("nav", "detour", {"origin": "-3,5"}), ("collision", "obj", {}),
    ("mesh", "glb", {"max_error": 0.5, "coarser": "n=2,ne"}), ("nav_geometry", "obj", {}), ("features", "geojson", {}),
])
def test_a_tile_is_the_file_that_the_cli_writes(hills, tmp_path, kind, file_format, options):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    result = hills.cli("get", kind, "--tile=-3,5", "--format", file_format, *flags, "-o", tmp_path / "tile")
    assert result.returncode == 0, result.stderr
    parameters = "&".join(f"{name}={value}" for name, value in options.items())
    response = fetch(hills, f"/v1/worlds/hills/tiles/{kind}/0/-3/5.{file_format}?{parameters}")
    assert (response.status, response.body) == (200, (tmp_path / "tile").read_bytes())


def test_a_matching_tag_spares_the_tile_even_on_a_cold_server(hills, serve):
    first = fetch(hills, TILE)
    tag = first.headers["ETag"]
    assert first.headers["Cache-Control"] == "no-cache"
    assert first.headers["Terrane-Key"] == hills.get("height", -3, 5)[0].header.key
    cold = serve(recipes=[HILLS])
    again = fetch(cold, TILE, headers={"If-None-Match": f'"other", W/{tag}'})
    assert (again.status, again.body, again.headers["ETag"], cold.generated()) == (304, b"", tag, 0)
    assert fetch(cold, TILE.replace("/5.", "/6."), headers={"If-None-Match": tag}).status == 200
    head = fetch(cold, TILE, method="HEAD")
    assert (head.body, int(head.headers["Content-Length"])) == (b"", len(first.body))


def test_a_tile_counts_as_the_two_calls_that_fetch_one(serve):
    server = serve(recipes=[HILLS])
    unknown_mask = "/v1/worlds/hills/tiles/mask/0/0/0.png?mask=low"
    paths = [TILE, unknown_mask, TILE.replace("hills", "atlantis"), TILE + "?season=wet"]
    assert [fetch(server, path).status for path in paths] == [200, 404, 404, 400]
    for code, method, count in [("OK", "WorldService/GetWorld", 3), ("OK", "TileService/GetTiles", 2),
                                ("NOT_FOUND", "WorldService/GetWorld", 1)]:
        assert server.metric(f'calls_total{{code="{code}",method="/terrane.v1.{method}"}}') == count


def test_a_tag_covers_the_format_and_the_names_in_the_file(hills, serve):
    def tag(server, path):
        return fetch(server, f"/v1/worlds/hills/tiles/{path}").headers["ETag"]

    assert tag(hills, "water/0/0/0.r32") != tag(hills, "water/0/0/0.json")
    renamed = serve(recipes=[HILLS + 'agent = [{ name = "giant" }]'])
    assert tag(hills, "height/0/0/0.r32") == tag(renamed, "height/0/0/0.r32")
    assert tag(hills, "collision/0/0/0.obj") != tag(renamed, "collision/0/0/0.obj")


def test_the_url_of_a_revision_is_immutable_and_no_other_world_answers_to_it(hills, serve):
    first = fetch(hills, TILE)
    pinned = first.headers["Content-Location"]
    assert pinned == TILE.replace("/tiles", f"/revisions/{first.headers['Terrane-Revision']}/tiles")
    response = fetch(hills, pinned)
    assert response.body == first.body and "immutable" in response.headers["Cache-Control"]
    other = fetch(serve(recipes=[HILLS.replace("987654321987", "1")]), pinned)
    assert (other.status, json.loads(other.body)["code"]) == (400, 9)
    assert other.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize("path, status, words", [
    ("atlantis/tiles/height/0/0/0.r32", 404, "atlantis"),
    ("%22%0A%5C/tiles/height/0/0/0.r32", 404, "world"),
    ("%ff/tiles/height/0/0/0.r32", 400, "UTF-8"),
    ("hills%2/tiles/height/0/0/0.r32", 400, "hexadecimal"),
    ("hills/tiles/lava/0/0/0.r32", 400, "allowed: height, splat"),
    ("hills/tiles/water/0/0/0.png", 400, "allowed: r32, json"),
    ("hills/tiles/height/0/0/0", 400, "allowed: r32"),
    ("hills/tiles/height/11/0/0.r32", 400, "lod is 11"),
    ("hills/tiles/height/0/east/0.r32", 400, 'x is "east"'),
    ("hills/tiles/nav/0/9223372036854775807/0.detour", 400, "beyond the world"),
    ("hills/tiles/nav/1/0/0.detour", 400, "lod"),
    ("hills/tiles/mask/0/0/0.png?mask=low", 404, "low"),
    ("hills/tiles/mesh/0/0/0.glb?max_error=-1", 400, 'max_error is "-1"'),
    ("hills/tiles/mesh/0/0/0.glb?maxerror=1", 400, "max_error"),
    ("hills/revisions/1/tiles/height/0/0/0.r32", 400, "NUMBER-HASH"),
    ("hills/revisions/9-ab/tiles/height/0/0/0.r32", 400, "9"),
    ("hills/tiles/height/0/0", 404, "tiles are at"),
])
def test_a_bad_url_gets_an_error_that_names_the_cause(hills, path, status, words):
    response = fetch(hills, f"/v1/worlds/{path}")
    assert response.status == status and words in json.loads(response.body)["message"]


def test_a_call_gives_the_same_in_json_protobuf_and_grpc(hills):
    request = world_service_pb2.GetWorldRequest(world="hills")
    expected = hills.worlds.GetWorld(request)
    assert fetch(hills, GET_WORLD, request.SerializeToString(), PROTOBUF).body == expected.SerializeToString()
    for response in [fetch(hills, GET_WORLD, '{"world": "hills"}'),
                     fetch(hills, GET_WORLD, b"\xef\xbb\xbf{}"),
                     fetch(hills, GET_WORLD, ""), fetch(hills, GET_WORLD, iter([b'{"wor', b'ld": ""}'])),
                     fetch(hills, "/v1/worlds/hills")]:
        assert json_format.Parse(response.body, type(expected)()) == expected
    assert [world["name"] for world in json.loads(fetch(hills, "/v1/worlds").body)["worlds"]] == ["hills"]


def test_the_list_of_worlds_has_pages(bundled):
    def names(reply):
        return [world["name"] for world in reply["worlds"]]

    whole = json.loads(fetch(bundled, "/v1/worlds").body)
    first = json.loads(fetch(bundled, "/v1/worlds?page_size=1").body)
    rest = json.loads(fetch(bundled, f"/v1/worlds?pageToken={first['nextPageToken']}").body)
    assert len(names(first)) == 1 and names(first) + names(rest) == names(whole) and not rest.get("nextPageToken")
    for bad in ["page_size=-1", "page_size=many", "page_token=x"]:
        refusal = fetch(bundled, f"/v1/worlds?{bad}")
        assert refusal.status == 400 and bad.split("=")[0] in refusal.body.decode()


def test_a_stream_of_replies_is_lines_of_json_or_delimited_protobuf(hills):
    request = tile_service_pb2.GetTilesRequest(tiles=[query("height"), query("splat"),
                                                      query("height", lod=99)])
    expected = sorted(hills.tiles.GetTiles(request), key=lambda reply: reply.index)
    lines = fetch(hills, GET_TILES, json_format.MessageToJson(request)).body.splitlines()
    from_json = [json_format.Parse(line, tile_service_pb2.GetTilesResponse()) for line in lines]
    from_bytes, body = [], fetch(hills, GET_TILES, request.SerializeToString(), PROTOBUF).body
    while body:
        size, start = _DecodeVarint32(body, 0)
        from_bytes.append(tile_service_pb2.GetTilesResponse.FromString(body[start:start + size]))
        body = body[start + size:]
    for replies in (from_json, from_bytes):
        assert sorted(replies, key=lambda reply: reply.index) == expected


@pytest.mark.parametrize("path, body, status, code", [
    (GET_WORLD, '{"wrold": "hills"}', 400, 3),
    (GET_WORLD, b'{"world": "\xff', 400, 3),
    (GET_WORLD, "[" * 100000, 400, 3),
    (GET_TILES, '{"world": "atlantis"}', 404, 5),
    (GET_WORLD, " " * (5 << 20), 413, 8),
    (GET_WORLD, iter([b" " * (5 << 20)]), 413, 8),
    (GET_WORLD, None, 405, 12),
    (GET_WORLD + "s", "{}", 404, 5),
], ids=range(8))
def test_a_bad_call_gets_the_code_that_grpc_has_for_it(hills, path, body, status, code):
    response = fetch(hills, path, body)
    assert (response.status, json.loads(response.body)["code"]) == (status, code)


def test_one_connection_serves_many_requests(hills):
    connection = http.client.HTTPConnection(hills.http_address, timeout=60)
    connection.connect()
    first_socket = connection.sock
    for method, path, body in 3 * [("GET", TILE, None), ("POST", GET_TILES, "{}"), ("POST", GET_WORLD, "{}")]:
        connection.request(method, path, body)
        with connection.getresponse() as response:
            response.read()
            assert response.status == 200 and connection.sock is first_socket
    connection.close()


def test_leaving_drops_the_work(serve):
    server = serve("--threads", 1, recipes=[SLOW])
    request = tile_service_pb2.GetTilesRequest(tiles=[query("height", x) for x in range(500)])
    body = json_format.MessageToJson(request)
    host, port = server.http_address.split(":")
    with socket.create_connection((host, port)) as peer:
        peer.sendall(f"POST {GET_TILES} HTTP/1.1\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        eventually(lambda: server.metric("tiles_pending") > 0)
        assert server.http("/healthz")[0] == 200
    eventually(lambda: server.metric("tiles_pending") == 0)
    assert server.generated() < 100


def test_pages_from_other_origins_are_refused_unless_allowed(hills, serve):
    allowing = serve("--cors", "HTTPS://Game.example:443/", recipes=[HILLS])
    port = hills.http_address.split(":")[1]
    for server, headers, status, allowed in [
        (hills, {"Origin": f"http://{hills.http_address}"}, 200, None),
        (hills, {"Origin": f"http://localhost:{port}", "Host": f"localhost:{port}"}, 200, None),
        (hills, {"Origin": "https://game.example"}, 403, None),
        (hills, {"Origin": "http://127.0.0.1:1"}, 403, None),
        (hills, {"Origin": "null"}, 403, None),
        (hills, {"Origin": f"http://rebound.example:{port}", "Host": f"rebound.example:{port}"}, 403, None),
        (hills, {"Host": f"rebound.example:{port}"}, 403, None),
        (allowing, {"Origin": "https://game.example"}, 200, "https://game.example"),
        (allowing, {"Host": "game.example"}, 200, None),
        (allowing, {"Origin": "https://game.example.evil.example"}, 403, None),
        (serve("--cors", "*", recipes=[HILLS]), {"Origin": "https://any.example"}, 200, "*"),
    ]:
        for response in (fetch(server, GET_WORLD, "{}", headers), fetch(server, TILE, headers=headers)):
            assert response.status == status, headers
            assert response.headers["Access-Control-Allow-Origin"] == allowed
    preflight = fetch(allowing, GET_WORLD, headers={"Origin": "https://game.example"}, method="OPTIONS")
    assert preflight.status == 204 and "Content-Type" in preflight.headers["Access-Control-Allow-Headers"]

    OverSocket(allowing, origin="https://game.example").close()
    with pytest.raises(websocket.WebSocketBadStatusException, match="403"):
        OverSocket(hills, origin="https://game.example")
    assert "--cors" in run("terrane-server", "--check", "--cors", "game.example").stderr


def test_a_file_is_uploaded_as_the_body(hills):
    path = "/v1/terrane.v1.FileService/UploadFile"
    for data in [b"small", bytes(range(256)) * 4096, bytes(range(251)) * 30000]:
        name = hashlib.sha256(data).hexdigest()
        assert json.loads(fetch(hills, path, data).body) == {"sha256": name, "size": str(len(data))}
        assert fetch(hills, f"{path}?size={len(data)}&sha256={name}",
                     iter([data[:3], data[3:]])).status == 200
        assert json.loads(fetch(hills, f"{path}?sha256={'0' * 64}", data).body)["code"] == 15
    assert fetch(hills, f"{path}?size=99999999999", data).status == 400
