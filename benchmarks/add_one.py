"""A first build, then one more document: `python benchmarks/add_one.py RECORDS.jsonl`.

It also gives the share of the first build that the checks took, from Dagster's record of the run.
"""

import json
import sys
import tempfile
from pathlib import Path

import dagster as dg
from common import pincite

from pincite.models.encoder import prepare_encoder
from pincite.models.reranker import prepare_reranker
from pincite.schemas.settings import EncoderSettings, SearchSettings


def main(records: Path, scratch: Path) -> None:
    prepare_encoder(EncoderSettings(), "named")
    prepare_reranker(SearchSettings().reranker, "named")
    first = pincite("build", records, "--corpus", scratch / "corpus")
    with dg.DagsterInstance.local_temp(str(scratch / "corpus" / "dagster")) as instance:
        steps = instance.get_run_step_stats(instance.get_runs()[0].run_id)
    checking = sum(s.end_time - s.start_time for s in steps if "checks" in s.step_key or "evaluation" in s.step_key)
    (scratch / "one.jsonl").write_text(json.dumps({"_id": "one-more", "text": "Otters sleep on rafts of kelp."}))
    added = pincite("build", scratch / "one.jsonl", "--corpus", scratch / "corpus")
    print(f"first build: {first}, of which checks {checking / first.seconds:.1%}")
    print(f"adding one: {added}, {added.seconds / first.seconds:.1%} of the first")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(sys.argv[1]), Path(name))
