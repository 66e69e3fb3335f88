import gzip
import hashlib
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from itertools import pairwise

import pytest
from replay import DROP, PDF, Replay, Reply, redirect

from pincite.errors import DocumentError, TransientError
from pincite.net import transport
from pincite.net.addresses import is_public, same_origin, without_credentials
from pincite.net.hosts import pace, retry_after
from pincite.net.http import Site

SITE = Site("The service", 0)


@pytest.fixture
def replay():
    with Replay() as replay:
        yield replay


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """Stands in for DNS, so that no look-up leaves the machine. Each name has a list of answers, given in turn."""
    answers, resolve = {}, socket.getaddrinfo

    def look_up(host, *arguments, **options):
        if host != "127.0.0.1" and not answers.get(host):
            raise socket.gaierror
        return resolve(host if host == "127.0.0.1" else answers[host].pop(0), *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    return answers


@pytest.fixture
def client(replay, tmp_path):
    return replay.client(tmp_path / "state")


@pytest.fixture
def download(client, tmp_path):
    def run(url, client=client, max_bytes=1000, trusted=True):
        return client.download(url, tmp_path / "out" / "paper", max_bytes=max_bytes, trusted=trusted)

    return run


def gaps(requests):
    return [later.time - earlier.time for earlier, later in pairwise(requests)]


def test_only_addresses_on_the_open_internet_are_public():
    private = ["127.0.0.1", "10.0.0.1", "172.16.0.1", "192.168.0.1", "169.254.1.1", "100.64.0.1", "192.0.0.100"]
    wrapped = [f"{prefix}{address}" for prefix in ("::ffff:", "::", "64:ff9b::") for address in private]
    others = ["0.0.0.0", "224.0.0.1", "::", "::1", "fe80::1%eth0", "fd00::1", "fec0::1", "ff0e::1", "2002:a00:1::"]
    assert [address for address in private + wrapped + others if is_public(address)] == []
    assert all(map(is_public, ["93.184.216.34", "::ffff:93.184.216.34", "64:ff9b::5db8:d822", "2606:2800::1"]))


def test_an_origin_is_scheme_host_and_port():
    assert same_origin("https://me@Lab.example:443/a", "https://lab.example/b")
    others = ["http://lab.example", "https://lab.example:8", "https://other.example\\@lab.example/", "file:///a"]
    assert not any(same_origin("https://lab.example", url) for url in others)


def test_credentials_are_taken_out_of_a_url():
    url = "https://me:p@ss@lab.example/a@b?id=1&api_key=k&X-Amz-Signature=s&access_token=t&monkey=2#f"
    assert without_credentials(url) == "https://lab.example/a@b?id=1&monkey=2"


@pytest.mark.parametrize(("egress", "purpose"), [("off", "named"), ("named", "scholarly")])
def test_nothing_is_sent_that_egress_forbids(replay, download, tmp_path, egress, purpose):
    client = replay.client(tmp_path, purpose, egress=egress)
    with pytest.raises(TransientError, match=r"network\.egress"):
        client.get(replay.url("web"), SITE)
    with pytest.raises(TransientError, match=r"network\.egress"):
        download(replay.url("web"), client)
    assert replay.requests == []


def test_a_download_follows_redirects_with_their_cookies(replay, download, tmp_path):
    replay.route("web", "/a", redirect("/é.pdf", **{"Set-Cookie": "seen=1"}))
    replay.route("web", "/é.pdf", PDF)
    got = download(replay.url("web", "/a").replace("//", "//me:hunter2@"))
    assert got[:3] == (replay.url("web", "/a"), hashlib.sha256(PDF).hexdigest(), len(PDF))
    assert (tmp_path / "out" / "paper").read_bytes() == PDF
    assert replay.requests[-1].headers["Cookie"] == "seen=1"
    assert replay.requests[-1].headers["Authorization"].startswith("Basic ")


@pytest.mark.parametrize("failure", [Reply(status=503), Reply(status=429), DROP, Reply(PDF * 2, cut_at=60)])
def test_a_passing_failure_is_tried_again(replay, download, failure):
    replay.route("web", "/a", failure, failure, PDF)
    assert download(replay.url("web", "/a")).size == len(PDF)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(status=404), "does not have it"),
        (Reply(status=403), "refused access"),
        (redirect("/a"), "without end"),
        (redirect("http://["), "not a URL"),
        (Reply(b"x" * 2000), "limits.file_mb"),
        (Reply(b"x" * 2000, headers={"Content-Length": None}), "limits.file_mb"),
        (Reply(gzip.compress(b"x" * 100_000), headers={"Content-Encoding": "gzip"}), "limits.file_mb"),
    ],
)
def test_a_settled_failure_leaves_no_file(replay, download, tmp_path, reply, message):
    replay.route("web", "/a", reply)
    with pytest.raises(DocumentError, match=message) as raised:
        download(replay.url("web", "/a"))
    assert not isinstance(raised.value, TransientError)
    assert list((tmp_path / "out").iterdir()) == []


@pytest.mark.parametrize("options", [{}, {"headers": {"Content-Length": None}}, {"drip_headers": True}])
def test_a_slow_drip_is_given_up(replay, download, tmp_path, options):
    replay.route("web", "/a", Reply(PDF, drip=0.05, **options))
    with pytest.raises(TransientError, match="download_seconds"):
        download(replay.url("web", "/a"), replay.client(tmp_path, download_seconds=0.2))


def test_a_short_retry_after_is_waited_for(replay, client):
    replay.route("web", "/a", Reply(status=429, headers={"Retry-After": "1"}), "ok")
    assert client.get(replay.url("web", "/a"), SITE) == b"ok"
    assert gaps(replay.requests)[0] >= 1


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_retry_after_stops_later_builds_too(replay, tmp_path, as_date):
    asked = formatdate(time.time() + 3600, usegmt=True) if as_date else "3600"
    replay.route("web", "/a", Reply(status=503, headers={"Retry-After": asked}))
    for _ in range(2):
        with pytest.raises(TransientError, match=r"The service .*503.*build again after .* UTC"):
            replay.client(tmp_path).get(replay.url("web", "/a"), SITE)
    assert len(replay.requests) == 1


def test_a_senseless_retry_after_is_ignored():
    assert {retry_after({"Retry-After": value}) for value in ("", "soon", "-5", "nan", formatdate(0))} == {0}


def test_a_host_that_stays_down_is_left_alone_until_the_next_build(replay, client, tmp_path):
    replay.route("web", "/*", Reply(status=500))
    for number in range(50):
        with pytest.raises(TransientError, match="HTTP 500"):
            client.get(replay.url("web", f"/{number}"), SITE)
    assert {request.path for request in replay.requests} == {"/0", "/1", "/2"}
    replay.route("web", "/*", "ok")
    assert replay.client(tmp_path / "state").get(replay.url("web", "/0"), SITE) == b"ok"


def test_broken_files_among_good_ones_do_not_put_a_host_down(replay, client):
    replay.route("web", "/bad", Reply(status=500))
    replay.route("web", "/good", "ok")
    for _ in range(4):
        with pytest.raises(TransientError):
            client.get(replay.url("web", "/bad"), SITE)
        assert client.get(replay.url("web", "/good"), SITE) == b"ok"


def test_offline_only_the_first_call_tries(replay, client, names):
    url = replay.url("web", "/a").replace("127.0.0.1", "me:hunter2@localhost") + "?api_key=hunter2"
    for _ in range(2):
        with pytest.raises(TransientError) as raised:
            client.get(url, SITE)
        assert str(raised.value) == "The service could not be reached"
        names["localhost"] = ["127.0.0.1"]
    assert replay.requests == []


def test_threads_use_one_connection_at_a_time(replay, client):
    replay.route("web", "/a", Reply("ok", delay=0.05))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: client.get(replay.url("web", "/a"), SITE), range(4))) == [b"ok"] * 4
    assert min(gaps(replay.requests)) >= 0.05


def test_the_rate_limit_holds_across_processes(tmp_path):
    script = """
import sys, pathlib
from pincite.net.http import Client, NetworkSettings, Site
client = Client(NetworkSettings(), pathlib.Path(sys.argv[1]), "named")
print(flush=True)
input()
for _ in range(3):
    client.get(sys.argv[2], Site("The service", 0.15))
"""
    with Replay(pace=1) as replay:
        replay.route("web", "/a", "ok")
        command = [sys.executable, "-c", script, tmp_path, replay.url("web", "/a")]
        processes = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(2)]
        for process in processes:
            process.stdout.readline()
        with ThreadPoolExecutor(2) as pool:
            pool.map(lambda process: process.communicate(b"\n", timeout=60), processes)
    assert [process.returncode for process in processes] == [0, 0]
    assert len(replay.requests) == 6
    assert min(gaps(replay.requests)) >= 0.15


def test_a_limit_in_the_headers_is_kept_to(tmp_path):
    with Replay(pace=1) as replay:
        replay.route("web", "/a", Reply("ok", headers={"x-rate-limit-limit": "5", "x-rate-limit-interval": "1s"}))
        for _ in range(2):
            replay.client(tmp_path).get(replay.url("web", "/a"), SITE)
    assert gaps(replay.requests)[0] >= 0.2


def test_only_waits_for_this_machine_can_be_shortened(replay):
    assert (pace(replay.url("arxiv")), pace("https://export.arxiv.org")) == (0, 1)


@pytest.mark.parametrize("host", ["127.0.0.1", "papers.example"])
def test_an_untrusted_url_may_not_be_private(replay, download, names, host):
    names["papers.example"] = ["127.0.0.1"]
    with pytest.raises(DocumentError, match="private"):
        download(replay.url("web", "/a").replace("127.0.0.1", host), trusted=False)
    assert replay.requests == []


def test_trust_does_not_follow_a_redirect_to_another_origin(replay, download, tmp_path):
    (tmp_path / "local.pdf").write_bytes(PDF)
    replay.route("web", "/a", redirect(replay.url("pmc", "/a")), redirect((tmp_path / "local.pdf").as_uri()))
    for message in ("private", r"not an http\(s\) URL"):
        with pytest.raises(DocumentError, match=message):
            download(replay.url("web", "/a"))
    assert replay.asked("pmc") == []


def test_the_address_that_was_checked_is_the_one_connected_to(replay, download, names, monkeypatch):
    monkeypatch.setattr(transport, "is_public", lambda address: True)
    names["papers.example"] = ["127.0.0.1"]  # a second look-up would fail
    replay.route("web", "/a", PDF)
    assert download(replay.url("web", "/a").replace("127.0.0.1", "papers.example"), trusted=False).size == len(PDF)
    assert replay.requests[0].headers["Host"].startswith("papers.example:")


def test_no_credentials_reach_another_origin(replay, client, tmp_path, monkeypatch):
    monkeypatch.setattr(transport, "is_public", lambda address: True)
    (tmp_path / "netrc").write_text("default login me password hunter2\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    replay.route("openalex", "/a", redirect("/b"))
    replay.route("openalex", "/b", redirect(replay.url("web", "/c")))
    replay.route("web", "/c", "ok")
    client.get(replay.url("openalex", "/a"), SITE, headers={"Authorization": "Bearer key"})
    assert [request.headers["Authorization"] for request in replay.requests] == ["Bearer key", "Bearer key", None]


def test_a_proxy_carries_only_requests_for_public_hosts(replay, download, names, monkeypatch):
    monkeypatch.setenv("http_proxy", replay.url("web"))
    replay.route("web", "/a", PDF)
    replay.route("pmc", "/a", PDF)
    download("http://papers.example/a", trusted=False)
    download(replay.url("pmc", "/a"))
    names["inside.example"] = ["127.0.0.1"]
    for host in ("inside.example", "intranet"):
        with pytest.raises(DocumentError, match="private"):
            download(f"http://{host}/a", trusted=False)
    assert [request.headers["Host"] for request in replay.asked("web")] == ["papers.example"]
