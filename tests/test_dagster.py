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
from helpers import CHECKOUT, cli, configure, rows
from replay import Replay, Reply

from pincite.pipelines.publish.checks import CHECKS
from pincite.pipelines.steps import STEPS

SCHEDULES = """{ schedulesOrError(repositorySelector: {
    repositoryLocationName: "pincite.definitions", repositoryName: "__repository__"
}) { ... on Schedules { results { scheduleState { id } } } } }"""


@contextmanager
def serving(command, **options):
    """Starts a Dagster UI. Yields its process, its address and a function for GraphQL queries."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"

    def ask(query, until=bool, **variables):
        for _ in range(300):
            with suppress(requests.ConnectionError):
                data = requests.post(
                    f"{url}/graphql", json={"query": query, "variables": variables}, timeout=60
                ).json()["data"]
                if until(data):
                    return data
            time.sleep(1)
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
        expected = dict.fromkeys(set(STEPS) - {"checks", "evaluation"}, 4)
        for name, new in (expected | {"downloads": 0, "lookups": 0, "ocr": 1, "references": 3, "citations": 3}).items():
            metadata = instance.get_latest_materialization_event(dg.AssetKey(name)).asset_materialization.metadata
            assert [metadata[key].value for key in ("new", "reused", "failed")] == [new, 0, 0], name
        events = instance.all_logs(instance.get_runs()[0].run_id, of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION)
        assert {event.dagster_event.event_specific_data.check_name for event in events} == {
            *CHECKS,
            "no_worse_on_your_questions",
        }


def test_under_pincite_ui_the_schedule_and_the_sensor_each_publish_a_paper(corpus, papers):
    (papers / "a.txt").write_text("The first note.")
    cli("add", papers, corpus=corpus)
    configure(corpus, refresh={"cron": "* * * * *", "timezone": "Asia/Tokyo", "watch": True, "watch_seconds": 1})

    def publishes(text, cause):
        """Once no run is left unfinished, the text is there, and the latest run had that cause."""

        def is_done(data):
            runs = data["runsOrError"]["results"]
            assert "FAILURE" not in str(runs)
            is_idle = {run["status"] for run in runs} == {"SUCCESS"}
            return is_idle and cause in str(runs[0]) and (text,) in rows(corpus, "SELECT text FROM chunks")

        return ask("{ runsOrError { ... on Runs { results { status tags { key } } } } }", is_done)

    with Replay() as replay, serving(["pincite", "ui", "--corpus", corpus]) as (process, url, ask):
        assert_no_telemetry(url)
        family = [process, *process.children(recursive=True)]
        listening = {link.laddr.ip for member in family for link in member.net_connections() if link.status == "LISTEN"}
        assert listening == {"127.0.0.1"}
        assert "--port" in cli("ui", "--port", url.rpartition(":")[2], corpus=corpus, check=False).stderr
        ask(
            "{ runsOrError { ... on Runs { results { tags { key } status } } } }",
            lambda data: "sensor_name" in str(data),
        )
        assert publishes("The first note.", "dagster/")

        # The sensor cannot see a URL, and a stopped schedule cannot build.
        replay.route("web", "/b.txt", Reply("The second note.", headers={"Content-Type": "text/plain"}))
        cli("add", replay.url("web", "/b.txt"), corpus=corpus)
        assert publishes("The second note.", "dagster/schedule_name")
        ((state,),) = (found.values() for found in ask(SCHEDULES)["schedulesOrError"]["results"])
        ask("mutation($id: String!) { stopRunningSchedule(id: $id) { __typename } }", id=state["id"])
        (papers / "c.txt").write_text("The third note.")
        assert publishes("The third note.", "dagster/sensor_name")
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
