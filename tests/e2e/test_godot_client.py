"""The Godot add-on's stream, calls and messages, in headless Godot."""

import gzip
import json
import math
import random
import signal
import socket

import certificates
import numpy as np
import pytest
from callers import ADMIN, WITH_TOKENS, class_of
from harness import FLAT, HILLS, SLOW, add, call, cli, run
from listener import as_if_remote, listener
from terrane.v1 import edit_service_pb2, navigation_service_pb2, site_service_pb2, stream_service_pb2
from test_recorded_streams import EXPECTED, NEVER_SENT, STREAMS, with_digest

PINE = '=pine, "old"'
RAISE = 'height = { type = "constant", height = 60 }'


def places(points):
    return [[point.get(axis, 0) for axis in "xyz"] for point in points]


def near(expected):
    return pytest.approx(np.array(expected), abs=0.002)


def test_the_reader_gives_the_recorded_outcomes(play, tmp_path):
    names = [name for name in EXPECTED if not name.startswith(NEVER_SENT["godot"])]
    for name in names:
        (tmp_path / name).write_bytes(gzip.decompress((STREAMS / f"recorded/{name}.stream.gz").read_bytes()))
    game = play.start(None, "replay.replay", [str(tmp_path / name) for name in names])
    game.tolerated.append("Decompression failed")
    for name, lines in zip(names, game.reports, strict=True):
        assert list(map(with_digest, lines)) == EXPECTED[name], name


@pytest.mark.parametrize("cells", [64, 512])
def test_compact_tiles_of_lod_0_hold_the_same(play, serve, cells):
    server = serve(recipes=[HILLS.replace("= 64", f"= {cells}")])
    [plain] = play(server, "streaming.digest_tiles", "PACKED")
    [compact] = play(server, "streaming.digest_tiles", "COMPACT")
    assert compact["tiles"] == plain["tiles"] and len(plain["tiles"]) >= 6 and compact["bytes"] < plain["bytes"] / 3


def fill(message, dice):
    for field in message.DESCRIPTOR.fields:
        for _ in range(dice.randrange(3)):
            repeated = field.label == field.LABEL_REPEATED
            if field.message_type:
                member = getattr(message, field.name).add() if repeated else getattr(message, field.name)
                member.SetInParent()
                fill(member, dice)
                continue
            value = dice.choice({
                field.CPPTYPE_BOOL: [False, True], field.CPPTYPE_ENUM: [0, 1], field.CPPTYPE_FLOAT: [0, -1.5, math.inf],
                field.CPPTYPE_DOUBLE: [0, 1e9 + 0.1], field.CPPTYPE_INT32: [0, -2**31, 300],
                field.CPPTYPE_UINT32: [0, 2**32 - 1], field.CPPTYPE_INT64: [0, -1, -2**63, 2**63 - 1],
                field.CPPTYPE_UINT64: [0, 128, 2**64 - 1], field.CPPTYPE_STRING: ["", 'Zoë "🌲"'],
            }[field.cpp_type])
            value = value.encode() if field.type == field.TYPE_BYTES else value
            getattr(message, field.name).append(value) if repeated else setattr(message, field.name, value)
    return message


def test_messages_come_back_as_protobuf_wrote_them(play):
    dice = random.Random(3)
    kinds = [edit_service_pb2.ApplyEditsRequest, edit_service_pb2.ListEditsResponse,
             navigation_service_pb2.FindPathsRequest, site_service_pb2.FindSitesRequest,
             stream_service_pb2.StreamViewRequest]
    messages = [fill(kind(), dice) for kind in kinds for _ in range(25)]
    cases = [(message.DESCRIPTOR.name, message.SerializeToString().hex()) for message in messages]
    cut = [(name, text[:-2]) for name, text in cases if text]
    echoes = play(None, "calls.echo", cases + cut)
    assert echoes[len(cases):] == ["damaged"] * len(cut)
    for message, echo in zip(messages, echoes):
        assert class_of(message.DESCRIPTOR).FromString(bytes.fromhex(echo)) == message


def test_questions_agree_with_the_api(play, serve):
    server = serve(recipes=[HILLS.replace("base = 5", "base = 40")])
    x, z = 500_000.5, -300_000.25
    [answers] = play(server, "calls.ask", x, z, PINE)
    point = {"x": x, "z": z}
    [ground] = call(server, "PlaceService/Probe", points=[point])["probes"]
    y, surfaces = ground["height"], ["grass", "rock"]
    assert answers["probe"] == [near([x, y, z]), surfaces[ground.get("surface", 0)]]
    ray = {"from": {**point, "y": y + 60}, "to": {"x": x + 30, "y": y - 60, "z": z + 10}}
    [hit] = call(server, "QueryService/CastRays", rays=[ray])["hits"]
    assert answers["ray"] == [near(places([hit["point"]])[0]), 1, surfaces[hit["surface"]]]
    query = {"species": [PINE], "near": point, "within": 50, "count": 3}
    found = call(server, "QueryService/Find", queries=[query])["results"][0]["found"]
    assert answers["found"] == near(places(found)) and answers["blocked"] == [found[0]["id"], PINE]
    sites = call(server, "SiteService/FindSites", mask="{ slope = [0, 10] }", near=point, within=200, count=3,
                 spacing=20)
    assert answers["sites"] == near(places(sites["sites"]))
    path = call(server, "NavigationService/FindPath", **{"from": point, "to": {"x": x + 40, "z": z + 30}})
    assert answers["path"] == [1, near(places(path["points"]))]
    assert 0.8 < np.linalg.norm(np.subtract(answers["walkable"][0], answers["found"][0])) < 3
    assert answers["none walkable"] == []
    start = {"from": {**point, "y": y}}
    wander = call(server, "NavigationService/FindRandomPoints", within=20, count=4, seed=7, **start)
    assert answers["random"] == near(places(wander["points"]))
    [reasons] = call(server, "QueryService/Explain", queries=[{"species": PINE, "at": point}])["explanations"]
    assert answers["explained"] == [pytest.approx(reasons.get("got", 0)), len(reasons["rules"])]
    assert answers["unknown"].startswith("NOT_FOUND") and "yew" in answers["unknown"]


def test_edits_land_where_the_scene_has_them(play, serve):
    server = serve(recipes=[HILLS.replace("amplitude = 25", "amplitude = 0")])
    [(fellings, failures)] = play(server, "calls.edit", PINE, "rock")
    assert fellings == [True, False]
    assert failures[:-1] == [""] * 8 and failures[-1].startswith("INVALID_ARGUMENT") and "whence" in failures[-1]
    edits = cli(server, "edit", "list")
    assert [edit["kind"] for edit in edits] == "remove remove surface clear place obstacle platform".split()
    assert {(edit["author"], edit["tag"]) for edit in edits} == {("Zoë", "game")}
    assert call(server, "PlaceService/Probe", points=[{"x": 1040, "z": -2000}])["probes"][0]["surface"] == 1
    [tree] = call(server, "QueryService/Find", queries=[{"near": {"x": 1000, "z": -1800}, "within": 50}]
                  )["results"][0]["found"]
    assert (tree["x"], tree["z"], tree["yaw"], tree["scale"]) == (1003, -1800, 270, 2)
    # A quarter of a half turn in Godot takes the wall's east end to the north.
    spots = [(983, -1803), (983, -1797), (1003, -1696), (1027, -1664)]
    hits = call(server, "QueryService/CastRays", rays=[{"from": {"x": x, "y": 99, "z": z}, "to": {"x": x, "z": z}}
                                                       for x, z in spots])["hits"]
    assert [hit["point"]["y"] for hit in hits] == near([9, 5, 51, 59])


def test_a_null_is_named_and_stops_no_script(play, hills):
    game = play.start(hills, "calls.pass_nulls")
    game.tolerated.append("ERROR: Terrane: ")
    names = ["the instance", "operations[0]", "operations[0].add.carve.points[1]", "the request", "the world"]
    assert list(game.reports) == [[0, [f"INVALID_ARGUMENT: {name} is null" for name in names]], [False, False, True]]
    assert game.printed.count("at: push_error") == 9


def test_a_restart_is_survived_and_nothing_is_fetched_again(play, serve, tmp_path):
    first = serve("--data", tmp_path / "store", recipes=[HILLS])
    game = play.start(first, "streaming.outlast", 60)
    y, loaded, _ = next(game.reports)
    first.kill()
    meanwhile, failure = game.go_on()
    assert meanwhile == pytest.approx(y, abs=0.03) and failure.startswith("UNAVAILABLE")
    second = serve("--data", tmp_path / "store", "--http", first.http_address, recipes=[HILLS])
    assert game.go_on() < loaded / 100
    add(second, RAISE)
    assert game.go_on() == pytest.approx(y + 60, abs=0.05)


def test_a_deadline_notices_a_dead_link(play, serve):
    server = serve(recipes=[FLAT])
    game = play.start(server, "streaming.outlast", 2)
    next(game.reports)
    server.process.send_signal(signal.SIGSTOP)
    try:
        assert "has been silent for 2.0 s" in game.go_on()[1]
    finally:
        server.process.send_signal(signal.SIGCONT)
    game.go_on()
    add(server, RAISE)
    assert game.go_on() == pytest.approx(60.5, abs=0.03)


def test_a_busy_or_idle_server_is_no_dead_link(play, serve):
    assert play(serve("--threads", 1, recipes=[SLOW]), "streaming.wait_for_slow_tiles", 3) == [[]]


def test_the_budget_holds(play, serve):
    [(most, scale, covered)] = play(serve(recipes=[HILLS.replace("= 64", "= 128")]), "streaming.fly_within", 16)
    assert 8 << 20 < most < 16.5 * 2**20 and scale < 1 and covered


def test_the_disk_cache_spares_the_network_and_outlasts_damage(play, hills):
    [(cold, height)] = play(hills, "streaming.load_with_cache", 64)
    [(warm, again)] = play(hills, "streaming.load_with_cache", 64)
    assert warm < cold / 10 and again == height
    files = sorted((play.games[0].user / "terrane").iterdir())
    for file in files[::8]:
        file.write_bytes(file.read_bytes()[:-1] + b"?")
    files[1].write_bytes(b"")
    [(mended, again)] = play(hills, "streaming.load_with_cache", 64)
    assert warm < mended < cold / 2 and again == height


def test_tokens_over_tls(play, serve, tmp_path):
    folder = certificates.make_all(tmp_path)
    server = serve(*certificates.serving(folder), recipes=[FLAT], env=WITH_TOKENS)

    def token(*arguments):
        result = run("terrane", "token", *arguments, "--server", server.address, "--token", ADMIN,
                     "--tls-ca", folder / "ca.pem", "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout or "{}")

    reader, editor = (token("create", "--rights", rights, "--world", "flat") for rights in ["read", "edit"])
    address = f"https://{server.http_address}"
    game = play.start(None, "streaming.renew", str(folder / "ca.pem"), reader["secret"], editor["secret"],
                      TERRANE_HTTP_SERVER=address)
    assert next(game.reports).startswith("PERMISSION_DENIED")
    token("revoke", reader["id"])
    failure, dug = game.go_on()
    assert failure.startswith("UNAUTHENTICATED") and dug == 1
    [failures] = play(None, "streaming.be_refused", address, "", "", TERRANE_HTTP_SERVER=address,
                      TERRANE_TLS_CA=str(folder / "ca.pem"))
    assert all(failure.startswith("UNAUTHENTICATED") for failure in failures), failures
    stranger = play.start(None, "streaming.be_refused", address, "", editor["secret"])
    stranger.tolerated += "TLS handshake error", "mbedtls error"
    assert all("not trusted" in failure for failure in next(stranger.reports))


def test_a_token_goes_only_to_its_own_server_and_not_in_clear(play, hills):
    with listener() as other:
        address = f"http://{other.http_address}"
        game = play.start(hills, "streaming.be_refused", address, "", "", TERRANE_TOKEN="secret")
        game.tolerated += "Invalid protocol", "Invalid response headers"
        assert next(game.reports)[1] == "UNAUTHENTICATED: refused" and set(other.authorizations) == {None}
        other.authorizations.clear()
        [failures] = play(None, "streaming.be_refused", as_if_remote(address), "", "secret")
        assert all("could be read on its way" in failure for failure in failures) and not other.authorizations


@pytest.mark.parametrize("address, world, cause", [
    ("http://{}", "dale", "dale"), ("grpc://{}", "", "give an address such as"), ("", "", "give an address such as")])
def test_a_refusal_names_its_cause(play, hills, address, world, cause):
    [failures] = play(hills, "streaming.be_refused", address.format(hills.http_address), world, "")
    assert all(cause in failure for failure in failures), failures


def test_an_unknown_profile_or_agent_is_named_and_leaves_a_world_to_stand_in(play, hills):
    [(profile, agent)] = play(hills, "streaming.misname", "toaster", "cat")
    assert '"toaster"' in profile and "mobile" in profile and '"cat"' in agent and "human" in agent


def test_quitting_cancels_calls_and_leaks_nothing(play):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        address = f"http://127.0.0.1:{mute.getsockname()[1]}"
        failures = play(None, "calls.quit_during_a_call", TERRANE_HTTP_SERVER=address)
    assert failures == ["CANCELLED: the client has left the tree"] * 6
