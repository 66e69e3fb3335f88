"""The tools over the Model Context Protocol, on stdio."""

from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from pincite import __version__
from pincite.errors import PinciteError
from pincite.query.following import Follower
from pincite.query.tools.registry import TOOLS, input_schema, run_tool
from pincite.query.tools.results import render
from pincite.query.tools.scope import Scope
from pincite.text.fence import FENCE_NOTICE

_INSTRUCTIONS = (
    "These tools read a research group's papers. Start with search, then read or grep to make sure. Name a paper by "
    "its citekey, DOI or arXiv id. Cite the citekey, the printed page and the anchor in brackets, and verify a quote "
    f"before you give it. If the papers do not say, say so. {FENCE_NOTICE}"
)


def serve_mcp(follower: Follower) -> None:
    async def list_tools(context: Any, parameters: Any) -> types.ListToolsResult:
        hints = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name,
                    description=tool.arguments.__doc__,
                    input_schema=input_schema(tool.arguments),
                    annotations=hints,
                )
                for name, tool in TOOLS.items()
            ]
        )

    async def call_tool(context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        text, is_error = await anyio.to_thread.run_sync(_run, follower, call.name, call.arguments or {})
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)

    async def run() -> None:
        server = Server(
            "pincite", version=__version__, instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def _run(follower: Follower, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
    try:
        result = run_tool(Scope(follower.current()).without_private(), name, arguments)
    except PinciteError as error:
        return str(error), True
    return render(result), result["outcome"] == "invalid"
