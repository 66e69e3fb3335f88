"""The record of calls to language models, and of the tools that they asked for."""

from typing import Annotated, Literal, NotRequired, TypedDict

TRACE_FORMAT = 1


class Call(TypedDict):
    kind: Literal["model", "tool"]
    name: str
    allowed: bool
    outcome: str
    arguments: NotRequired[str]
    prompt_tokens: NotRequired[int | None]
    completion_tokens: NotRequired[int | None]
    cost_usd: NotRequired[float | None]
    seconds: NotRequired[float]


class CallRow(TypedDict):
    """Each call made or refused while extracting claims or answering. It is stored outside the snapshot."""

    run_id: Annotated[str, "One build, or one question."]
    purpose: Literal["claims", "ask"]
    created: str
    kind: Literal["model", "tool"]
    name: Annotated[str, "The model's or the tool's."]
    allowed: Annotated[bool, "False if it was refused, and so not sent or run."]
    outcome: Annotated[str, "`ok`, or what went wrong."]
    arguments: Annotated[str | None, "A tool's, as the model wrote them."]
    prompt_tokens: Annotated[int | None, "As the server counted them."]
    completion_tokens: int | None
    cost_usd: Annotated[float | None, "NULL unless the prices are set and the server counted."]
    seconds: float | None
