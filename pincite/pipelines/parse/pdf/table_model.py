"""Asking pymupdf4llm's layout and table models where a page's tables are. They supply geometry only."""

from functools import cache
from typing import Any
from unittest import mock

import pymupdf

from pincite.pipelines.parse.pdf.geometry import Box
from pincite.pipelines.parse.pdf.graphics import Graphics


def modelled_tables(document: pymupdf.Document, number: int, turn: int) -> list[tuple[Box, Graphics]]:
    """Each table's area and grid lines, in the frame of text that is written in the direction `turn`."""
    page = document[number - 1]
    if turn or page.rotation:  # the models know only upright pages
        return []
    tables = []
    for group in _model()(page, return_raw=True):
        if group["class_name"] == "table" and (grid := group.get("table_grid")):
            area = Box(*map(float, group["group_bbox"][:4]))
            rules = [area._replace(y0=area.y0 + y, y1=area.y0 + y) for y in map(float, grid.h_lines)]
            rules += [area._replace(x0=area.x0 + x, x1=area.x0 + x) for x in map(float, grid.v_lines)]
            tables.append((area, Graphics(rules, [])))
    return tables


@cache
def _model() -> Any:
    import onnxruntime

    def one_thread(make: Any = onnxruntime.SessionOptions) -> Any:
        options = make()
        options.intra_op_num_threads = 1
        return options

    # The library has no setting for threads, and would start one for each core in every worker.
    with mock.patch.object(onnxruntime, "SessionOptions", one_thread):
        import pymupdf.layout

    return pymupdf._get_layout
