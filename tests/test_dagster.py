import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import dagster as dg
import psutil
import pytest
import requests
from helpers import CHECKOUT, cli, rows

from pincite.pipelines.publish.checks import CHECKS
from pincite.pipelines.steps import STEPS

LAUNCH = """mutation($location: String!) { launchRun(executionParams: {selector: {
    repositoryLocationName: $location, repositoryName: "__repository__",
    jobName: "build_keyword_only"}}) { __typename } }"""


@contextmanager
def serving(command, **options):
    """Starts a Dagster UI. Yields its process, its address and a function for GraphQL queries."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"

    def ask(query, until=bool, **variables):
        for _ in range(600):
            with suppress(requests.ConnectionError):
                data = requests.post(
                    f"{url}/graphql", json={"query": query, "variables": variables}, timeout=60
                ).json()["data"]
                if until(data):
                    return data
            time.sleep(0.3)
        pytest.fail(f"no good answer to {query}")

    process = psutil.Popen([sys.executable, "-m", *command, "--port", str(port)], start_new_session=True, **options)
    try:
        ask("{ assetNodes { id } }", lambda data: data["assetNodes"])
        yield process, url, ask
    finally:
        for member in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                member.send_signal(signal.SIGKILL)
        process.wait()


def assert_no_telemetry(url):
    assert '"telemetryEnabled":false' in requests.get(url, timeout=60).text.replace(" ", "")


def test_each_materialisation_shows_its_counts_and_each_check_ran(samples):
    with dg.DagsterInstance.local_temp(str(samples / "dagster")) as instance:
        assert not instance.telemetry_enabled
        for name in set(STEPS) - {"checks", "evaluation"}:
            metadata = instance.get_latest_materialization_event(dg.AssetKey(name)).asset_materialization.metadata
            assert {key: value.value for key, value in metadata.items()} == {
                "new": 1 if name == "ocr" else 4,
                "reused": 0,
                "failed": 0,
            }
        events = instance.all_logs(instance.get_runs()[0].run_id, of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION)
        assert {event.dagster_event.event_specific_data.check_name for event in events} == {
            *CHECKS,
            "no_worse_on_your_questions",
        }


def test_pincite_ui_builds_through_its_daemon_on_loopback_without_telemetry(corpus, papers):
    (papers / "a.txt").write_text("A note.")
    cli("add", papers, corpus=corpus)
    with serving(["pincite", "ui", "--corpus", corpus]) as (process, url, ask):
        assert_no_telemetry(url)
        family = [process, *process.children(recursive=True)]
        assert {link.laddr.ip for member in family for link in member.net_connections() if link.status == "LISTEN"} == {
            "127.0.0.1"
        }
        assert ask(LAUNCH, location="pincite.definitions")["launchRun"]["__typename"] == "LaunchRunSuccess"
        runs = "{ runsOrError { ... on Runs { results { status } } } }"
        assert "SUCCESS" in str(ask(runs, lambda data: "SUCCESS" in str(data) or "FAILURE" in str(data)))
        assert "--port" in cli("ui", "--port", url.rpartition(":")[2], corpus=corpus, check=False).stderr
    assert rows(corpus, "SELECT text FROM chunks") == [("A note.",)]
    assert not list(corpus.rglob("event.log"))


def test_dagster_dev_works_in_a_checkout_without_telemetry(tmp_path):
    for name in ("dagster.yaml", "pyproject.toml"):
        shutil.copy(CHECKOUT / name, tmp_path)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DAGSTER")}
    with serving(
        ["dagster", "dev"], cwd=tmp_path, env=environment | {"HOME": str(tmp_path)}, stdout=subprocess.DEVNULL
    ) as (_, url, ask):
        assert_no_telemetry(url)
        assets = ask("{ assetNodes { assetKey { path } } }")["assetNodes"]
    assert {asset["assetKey"]["path"][0] for asset in assets} > set(STEPS) - {"checks"}
    assert not list(tmp_path.rglob("event.log"))
