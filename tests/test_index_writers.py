import bm25s
import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from pincite.pipelines.index.keyword_writer import K1, B, write_keywords


@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from("abcde"), min_size=1, max_size=9), min_size=2, max_size=12), st.randoms())
def test_batches_in_any_order_give_what_bm25s_builds(tmp_path_factory, chunks, random):
    order = random.sample(range(len(chunks)), len(chunks))
    batches = [(np.array(ids), pa.array([chunks[number] for number in ids])) for ids in (order[:1], order[1:])]
    write_keywords(path := tmp_path_factory.mktemp("index"), batches, len(chunks))
    ours, theirs = bm25s.BM25.load(path), bm25s.BM25(k1=K1, b=B)
    theirs.index(chunks, show_progress=False)
    for query in chunks:
        assert np.allclose(ours.get_scores(query), theirs.get_scores(query))
