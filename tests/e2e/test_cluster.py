"""Replicas behind HAProxy while all is well."""

import contextlib
import http.client
import json
import os
import re
import signal
import socket
import struct
import subprocess
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
import websocket
from cluster import KINDS, WOODS, Door, every_tile, total
from harness import BIN, CRATER, FLAT, HILLS, RAISE_ALL, ROOT, add, api, cli, eventually, heights_of, query
from terrane.v1 import world_service_pb2 as worlds
from viewer import SOCKET_PATH, OverGrpc, OverSocket, Viewer, at, feeds


def test_three_replicas_give_one_servers_bytes_and_share_its_work_evenly(start_cluster, serve):
    cluster = start_cluster(WOODS)
    alone = serve(recipes=[WOODS])
    for server in (cluster.front, alone):
        assert cli(server, "bake", "--tiles", "0,0:31,31", "--kinds", ",".join(KINDS))["tiles"] == 1024 * len(KINDS)

    shares = [total(door, "tiles_generated_total") for door in cluster.doors]
    windows = 'steps_finished_total{step="erosion_window"}'
    solves = sum(door.metric(windows) for door in cluster.doors)
    print(shares, total(alone, "tiles_generated_total"), solves, alone.metric(windows))
    assert sum(shares) <= 1.1 * total(alone, "tiles_generated_total")
    assert all(0.75 <= 3 * share / sum(shares) <= 1.25 for share in shares), shares
    assert solves <= 1.1 * alone.metric(windows)

    # One replica answers this, mostly with what the others made.
    assert every_tile(cluster.front, 32) == every_tile(alone, 32)
    assert sum(total(door, "tiles_generated_total") for door in cluster.doors) <= 1.02 * sum(shares)


def test_a_region_keeps_to_one_replica_and_regions_fall_evenly(start_cluster):
    cluster = start_cluster(FLAT, "--shared-cache", "")
    connection = http.client.HTTPConnection(cluster.front.http_address, timeout=60)

    def made():
        return [door.generated() for door in cluster.doors]

    def fetch(x, z, **headers):
        connection.request("GET", f"/v1/worlds/flat/tiles/height/0/{x}/{z}.r32", headers=headers)
        assert len(connection.getresponse().read()) == 33 * 33 * 4

    regions = [(x, z) for x in range(-15, 15) for z in range(-15, 15)]
    for x, z in regions:
        fetch(8 * x + 5, 8 * z + 2)
    shares = made()
    assert all(0.75 <= share / 300 <= 1.25 for share in shares), shares

    # With no shared cache, a tile that came to another replica would be made again.
    for x, z in regions[::37]:
        fetch(8 * x + 5, 8 * z + 2, **{"Terrane-Region": f"{x},{z}"})
        assert cluster.front.cli("get", "height", f"--tile={8 * x + 5},{8 * z + 2}", "--format", "r32", "-o",
                                 os.devnull).returncode == 0
    assert made() == shares

    def streams():
        return [total(door, 'calls_total{[^}]*StreamView[^}]*}') for door in cluster.doors]

    for count in range(1, 7):
        stream = websocket.create_connection(f"ws://{cluster.front.http_address}{SOCKET_PATH}?region=-3%2C4",
                                             http_no_proxy=["127.0.0.1"])
        stream.send_binary(b"")  # It has no settings, and so ends at once.
        stream.recv()
        stream.close()
        eventually(lambda: sum(streams()) == count)
    assert max(streams()) >= 5
    assert cluster.front.http("/metrics")[0] == 404 and cluster.front.http("/v1/worlds")[0] == 200


@pytest.mark.parametrize("notifications", ["kept", "lost"])
def test_an_edit_through_one_replica_reaches_subscribers_on_all(start_cluster, notifications):
    cluster = start_cluster(HILLS)
    if notifications == "lost":
        cluster.lose_notifications()
    transports = [*map(OverGrpc, [*cluster.doors, cluster.front]), OverSocket(cluster.front)]
    viewers = [Viewer(transport).ask(at(64, 32), settings={"feeds": feeds("height"), "view_distance": 50})
               for transport in transports]
    for viewer in viewers:
        viewer.settle()
    for door in cluster.doors:
        revision = add(door, CRATER).revision
        expected = door.get("height")[0].part
        for viewer in viewers:
            viewer.settle(revision.number)
            assert viewer.view()[0, 0, 0].content.height == expected
    for transport in transports:
        transport.close()


def test_a_stream_finds_a_world_just_made_through_another_replica(start_cluster, tmp_path):
    cluster = start_cluster(FLAT)
    cluster.lose_notifications()
    transport = OverGrpc(cluster.doors[1])
    viewer = Viewer(transport)
    for height in (7, 8, 9):
        (tmp_path / "new.toml").write_text(
            f"name = 'at-{height}'\nheight = [{{ type = 'constant', height = {height} }}]")
        assert cluster.doors[0].cli("world", "put", tmp_path / "new.toml").returncode == 0
        viewer.ask(at(5, 5), settings={"world": f"at-{height}", "feeds": feeds("height"), "view_distance": 2})
        viewer.settle()
        assert viewer.view()[0, 0, 0].content.height == cluster.doors[0].get("height", world=f"at-{height}")[0].part
    transport.close()


def test_a_command_sees_what_the_last_one_wrote_through_another_replica(start_cluster, tmp_path):
    cluster = start_cluster(FLAT)
    cluster.lose_notifications()
    (tmp_path / "raise.toml").write_text(RAISE_ALL)
    stale = 0
    for count in range(1, 7):
        writer, reader, third = (cluster.doors[(count + i) % 3] for i in range(3))
        written = cli(writer, "edit", "add", tmp_path / "raise.toml")
        assert cli(reader, "probe", "--at", "1,1")["height"] == count
        stale += third.get("height")[0].header.revision.number < written["revision"]
        at_least = {"at_least": {"number": written["revision"], "hash": written["revision_hash"]}}
        assert (heights_of(third.get("height", revision=at_least)) == count).all()
    assert stale > 0, "no replica was ever behind, so nothing was tested"


def test_replicas_that_start_together_agree_on_their_files(start_cluster, tmp_path):
    (tmp_path / "hill.r32").write_bytes(bytes(4 * 1024 * 1024))
    stamped = FLAT + f'height = [{{ type = "stamp", image = "{tmp_path}/hill.r32", scale = 1, size = 9 }}]'
    cluster = start_cluster(stamped)
    for number in (1, 2):
        revisions = [door.worlds.GetWorld(worlds.GetWorldRequest(), wait_for_ready=True).world.revision
                     for door in cluster.doors]
        assert revisions[0].number == number and revisions == 3 * revisions[:1]
        assert cluster.sql("SELECT count(*) FROM terrane.log") == str(number)
        for replica in cluster.replicas:
            replica.stop()
        (cluster.replicas[0].log.parent / "world.toml").write_text("seed = 2\n" + stamped)
        for replica in cluster.replicas:
            replica.launch()
        eventually(lambda: all(replica.is_ready() for replica in cluster.replicas))


def answer_lookups(listener, hosts):
    """A name server that gives these addresses for any name, until its socket is closed."""
    with contextlib.suppress(OSError):
        while True:
            asked, asker = listener.recvfrom(512)
            question = asked[12:asked.index(0, 12) + 5]
            records = [struct.pack(">HHHIH4s", 0xC00C, 1, 1, 1, 4, socket.inet_aton(host)) for host in hosts]
            header = asked[:2] + struct.pack(">5H", 0x8180, 1, len(records), 0, 0)
            listener.sendto(header + question + b"".join(records), asker)


def test_the_proxy_follows_the_replicas_behind_one_name(start_cluster, serve, tmp_path):
    """As on Compose and Kubernetes."""
    cluster = start_cluster(FLAT, replicas=1)
    subnet = f"127.{1 + os.getpid() % 250}.{os.getpid() // 250 % 250}"
    hosts = [f"{subnet}.{i + 1}" for i in range(2)]
    servers = [serve("--store", cluster.store.url, "--listen", f"{host}:7420", "--http", f"{host}:7421", recipes=[FLAT])
               for host in hosts]
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listed = hosts[:1]
        threading.Thread(target=answer_lookups, args=(listener, listed), daemon=True).start()
        proxy = cluster.proxy
        proxy.stop()
        config = Path(proxy.command[-1]).read_text()
        assert "parse-resolv-conf" in config
        proxy.command[-1] = tmp_path / "haproxy.cfg"
        proxy.command[-1].write_text(
            config.replace("parse-resolv-conf", f"nameserver test 127.0.0.1:{listener.getsockname()[1]}"))
        del proxy.options["env"]["PROXY_REPLICA_1"]
        proxy.options["env"]["PROXY_REPLICAS"] = "replicas.test"
        proxy.start()
        eventually(lambda: proxy.replicas_in_use() == 1)
        listed.append(hosts[1])
        eventually(lambda: cluster.checks("L7OK") == 4)
        cli(cluster.front, "bake", "--tiles", "0,0:31,31", "--kinds", "height")
        assert all(server.generated() > 0 for server in servers) and cluster.front.http("/v1/worlds")[0] == 200
        listed.pop(0)
        eventually(lambda: proxy.replicas_in_use() == 1)
        assert cli(cluster.front, "probe", "--at", "1,1")["height"] == 0


def test_a_replica_that_is_stopping_finishes_its_calls_and_gets_no_more(start_cluster):
    cluster = start_cluster(FLAT, "--drain-time", 100, replicas=2)
    # Nobody reads these replies yet, so the call stays open. That holds up no other on its connection.
    request = api.GetTilesRequest(tiles=20_000 * [query("height")])
    replies = cluster.front.tiles.GetTiles(request, timeout=120)
    next(replies)
    [busy] = [replica for replica, door in zip(cluster.replicas, cluster.doors) if door.generated()]
    assert all(cluster.front.get("height", x, timeout=30) for x in range(10))
    busy.process.terminate()
    eventually(lambda: cluster.proxy.replicas_in_use() == 1)
    assert all(cluster.front.get("height") and cluster.front.http("/v1/worlds")[0] == 200 for _ in range(10))
    assert busy.is_running() and sum(1 for _ in replies) == 19_999
    assert busy.process.wait(60) == 0


def test_the_script_runs_the_bundled_worlds_and_leaves_nothing_behind(start_cluster):
    command = [ROOT / "scripts/cluster", "--grpc-port", "0", "--http-port", "0", "--", "--threads", "1"]
    with subprocess.Popen(command, env={**os.environ, "TERRANE_BIN": str(BIN)}, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True) as script:
        try:
            ready = re.fullmatch(r"Serving gRPC on (\S+) and HTTP on http://(\S+)\n", script.stdout.readline())
            assert ready, script.stderr.read()
            front = Door(SimpleNamespace(address=ready[1], http_address=ready[2]))
            assert cli(front, "world", "list")[0]["name"] == "continent"
            assert json.loads(front.http("/v1/worlds/alpine")[1])["world"]["name"] == "alpine"
        finally:
            script.send_signal(signal.SIGINT)
        notes = script.stderr.read()
    assert script.returncode == 0, notes
    replicas = re.findall(r"process (\d+)", notes)
    assert len(replicas) == 3 and not any(Path("/proc", replica).exists() for replica in replicas)
    assert not Path(re.search(r"data are in (\S+)", notes)[1]).exists()
