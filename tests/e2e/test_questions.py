"""Rays, find, sites, paths and explain, from every client. tests/queries and tests/nav hold them to their oracles."""

import ctypes as c
import json

import numpy as np
import pytest
from c_library import Hit, Options, Ray, open_streamer
from callers import ADMIN, WITH_TOKENS, Caller
from harness import add, call, cli, eventually, fetch, run
from pytest import approx
from questions import QUESTIONS, cast, random_rays


@pytest.fixture(scope="module")
def land(serve_for_session):
    return serve_for_session(recipes=[QUESTIONS])


def instances(server, species):
    """Of the four tiles around the origin, by id."""
    return {one.id: (one.x + 64 * x, one.y, one.z + 64 * z) for x in (-1, 0) for z in (-1, 0)
            for reply in server.get("vegetation", x, z, species=[species]) for one in reply.part.instances}


def test_a_ray_comes_down_on_the_probed_ground_and_follows_edits(serve):
    server = serve(recipes=[QUESTIONS])
    down = ["ray", "--from", "3.3,99,-7.6", "--to", "3.3,-99,-7.6"]
    probed = cli(server, "probe", "--at", "3.3,-7.6")
    hit = cli(server, *down, "--ground-only")
    assert (hit["hit"], hit["what"], hit["surface"]) == (True, "ground", probed["surface"])
    assert hit["point"] == approx([3.3, probed["height"], -7.6], abs=1e-3)
    add(server, "[[platform]]\ncenter = [3, -7]\nsize = [4, 4]\ntop = 80")
    assert [cli(server, *down)[key] for key in ["what", "point", "normal"]] == ["platform", [3.3, 80, -7.6], [0, 1, 0]]
    assert cli(server, *down, "--revision", 1)["what"] != "platform"
    assert cli(server, "ray", "--from", "0,99,0", "--to", "30,99,40") == {"hit": False, "distance": 50}
    assert "X,Y,Z" in server.cli("ray", "--from", "0,0", "--to", "1,1,1").stderr


def test_find_gives_the_nearest_of_the_tiles(land):
    ore = instances(land, "ore")
    nearest = sorted(ore, key=lambda id: np.hypot(ore[id][0] - 5, ore[id][2]))[:3]
    found = cli(land, "find", "--species", "ore", "--near", "5,0", "--count", 3)
    assert [int(one["id"]) for one in found] == nearest
    assert np.allclose([[one[axis] for axis in "xyz"] for one in found], [ore[id] for id in nearest], atol=1e-4)
    assert {int(one["id"]) for one in cli(land, "find", "--kind", "resource", "--area", "-64,-64:64,64")} == set(ore)
    assert [one["kind"] for one in cli(land, "find", "--kind", "platform", "--near", "0,0")] == ["platform"]
    rows = fetch(land, "/v1/worlds/questions/tiles/vegetation/0/0/0.csv?species=ore").body.decode().splitlines()[1:]
    assert rows and {int(row.split(",")[0]) for row in rows} < set(ore)
    assert "pine" in land.cli("find", "--species", "pin", "--near", "0,0").stderr


def test_a_reader_finds_and_explains_no_hidden_species(serve):
    server = serve(recipes=[QUESTIONS.replace("radius = 1,", "server_only = true,")], env=WITH_TOKENS)
    admin = Caller(server, ADMIN)
    reader = admin.mint(questions="read")
    assert {one.name for one in admin("Find", queries=[{"within": 100}]).results[0].found} == {"pine", "ore"}
    assert {one.name for one in reader("Find", queries=[{"within": 100}]).results[0].found} == {"pine"}
    for command in ["find", "--near"], ["explain", "--at"]:
        refused = server.cli(*command, "0,0", "--species", "ore", "--token", reader.token)
        assert refused.returncode == 1 and "pine" in refused.stderr


def test_sites_meet_their_mask_and_can_be_walked_to(land):
    (start,) = cli(land, "walkable", "--near", "0,0")
    here = f"{start[0]},{start[2]}"
    sites = cli(land, "sites", "--mask", "{ slope = [0, 8], water_depth = [0, 0] }", "--near", "0,0", "--within", 200,
                "--count", 4, "--spacing", 60, "--reachable-from", here)
    places = np.array([[site["x"], site["z"]] for site in sites])
    apart = np.linalg.norm(places - places[:, None], axis=2)
    assert len(sites) == 4 and np.sort(apart, axis=1)[:, 1].min() >= 60
    for x, z in places:
        probed = cli(land, "probe", "--at", f"{x},{z}")
        assert probed["slope"] < 9 and probed["water_depth"] == 0
    wandered = cli(land, "walkable", "--near", here, "--within", 80, "--random", 3)
    for x, z in [*places, *np.array(wandered)[:, ::2]]:
        assert cli(land, "path", "--from", here, "--to", f"{x},{z}")["complete"]


def test_a_first_stretch_comes_with_the_route_on(land):
    (start,), (goal,) = (cli(land, "walkable", "--near", place) for place in ["0,0", "3000,0"])
    path = cli(land, "path", "--from", f"{start[0]},{start[2]}", "--to", f"{goal[0]},{goal[2]}", "--detail", 200)
    assert path["outcome"] == "partial" and 200 <= path["length"] < 300
    assert path["route"][0] == path["points"][-1] and path["route"][-1] == approx(goal, abs=0.01)


def test_explain_names_the_rule_that_starves_a_species(tmp_path):
    recipe = tmp_path / "starved.toml"
    recipe.write_text(QUESTIONS.replace('kind = "resource"', 'kind = "building", footprint = [9, 9], max_relief = 0.5'))
    result = run("terrane", "explain", "--world", recipe, "--species", "ore", "--area", "0,0:512,512", "--json")
    told = json.loads(result.stdout)
    assert told["got"] < told["asked"] / 3
    assert max(told["rules"], key=lambda rule: rule["before"] - rule["after"])["rule"] == "max_relief"


def test_the_c_library_asks_what_http_does(land, library):
    client = c.c_void_p(library.terrane_connect(c.byref(Options(c.sizeof(Options), land.address.encode())),
                                                c.c_double(60)))
    for method, request in {
        "QueryService/CastRays": {"rays": random_rays(5)},
        "QueryService/Find": {"queries": [{"species": ["ore"], "count": 2}]},
        "QueryService/Explain": {"queries": [{"surface": "rock"}]},
        "SiteService/FindSites": {"mask": "{ slope = [0, 8] }", "within": 99, "count": 2},
        "NavigationService/FindPaths": {"paths": [{"to": {"x": 40}}]},
        "NavigationService/FindWalkable": {"places": [{"x": 40}]},
        "NavigationService/FindRandomPoints": {"within": 20, "count": 2},
    }.items():
        reply = json.loads(library.terrane_call(client, method.encode(), json.dumps(request).encode()))
        assert reply == call(land, method, **request) and len(reply) > 1
    for method, request, words in [(b"EditService/Undo", b"{}", b"not a call that reads"),
                                   (b"QueryService/Find", b'{"querys": []}', b"not a valid FindRequest")]:
        assert library.terrane_call(client, method, request) is None and words in library.terrane_last_error()
    library.terrane_disconnect(client)


def test_a_streamer_casts_the_servers_rays_to_the_bit(land, library):
    streamer = open_streamer(library, land.address, {"feeds": [{"query": {"kind": "TILE_KIND_RAYS"}}]})
    library.terrane_set_viewers(streamer, (c.c_double * 5)(), c.c_size_t(1))

    def is_loaded():
        library.terrane_poll(streamer, c.c_size_t(0))
        return library.terrane_get_status(streamer)[0].complete

    eventually(is_loaded)
    asked = random_rays(2000)
    rays = [Ray(tuple(ray["from"].values()), tuple(ray["to"].values()), ray["water"]) for ray in asked]
    rays.append(Ray((0, 500, 0), (5000, 500, 0)))
    hits = (Hit * len(rays))()
    assert library.terrane_cast_rays(streamer, (Ray * len(rays))(*rays), c.c_size_t(len(rays)), hits) == len(asked)
    assert hits[-1].what == -1
    assert [[hit.what, hit.surface, hit.species, *hit.point, *hit.normal] for hit in hits[:-1]] == cast(land, asked)
    library.terrane_close(streamer)
