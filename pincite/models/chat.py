"""One question to a model behind an OpenAI-compatible endpoint."""

import base64
import os

from pincite.errors import TransientError
from pincite.net.endpoint import post_json
from pincite.schemas.settings import Endpoint

_MAX_TOKENS = 1500


def ask(endpoint: Endpoint, prompt: str, png: bytes | None = None) -> str:
    content: object = prompt
    if png:
        image = {"url": f"data:image/png;base64,{base64.b64encode(png).decode()}"}
        content = [{"type": "text", "text": prompt}, {"type": "image_url", "image_url": image}]
    body = {
        "model": endpoint.model,
        "messages": [{"role": "user", "content": content}],
        "temperature": 0,
        "max_tokens": _MAX_TOKENS,
    }
    url = f"{str(endpoint.url).rstrip('/')}/chat/completions"
    reply = post_json(url, body, key=os.environ.get(endpoint.key_variable or ""), seconds=endpoint.seconds)
    try:
        choice = reply["choices"][0]
        text = choice["message"]["content"].strip()
    except (AttributeError, LookupError, TypeError):
        raise TransientError("the endpoint's reply was not a chat completion; check its URL") from None
    if choice.get("finish_reason") == "length" or not text:
        raise TransientError("the model's reply was empty or cut short")
    return str(text)
