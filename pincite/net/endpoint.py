"""Requests to the endpoints that the user has named in the settings."""

import re
from typing import Any

import requests
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from pincite.errors import TransientError
from pincite.net.egress import is_this_machine

_CONNECT_SECONDS = 10
_ATTEMPTS = 3


def post_json(url: str, body: object, *, key: str | None, seconds: float) -> Any:
    try:
        return _post(url, body, key, seconds)
    except requests.HTTPError as error:
        is_overflow = re.search("exceed_context_size|maximum context length", error.response.text)
        advice = ", since the prompt is too long; set context_tokens to its real window" if is_overflow else ""
        raise TransientError(f"the endpoint answered with HTTP {error.response.status_code}{advice}") from None
    except requests.JSONDecodeError:
        raise TransientError("the endpoint's reply was not JSON; check its URL") from None
    except requests.RequestException as error:  # its message could hold the URL's credentials
        raise TransientError(f"the endpoint could not be reached ({type(error).__name__})") from None


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError):
        return error.response.status_code == 429 or error.response.status_code >= 500
    return isinstance(error, requests.ConnectionError)


@retry(
    retry=retry_if_exception(_may_pass), stop=stop_after_attempt(_ATTEMPTS), wait=wait_exponential(0.25), reraise=True
)
def _post(url: str, body: object, key: str | None, seconds: float) -> Any:
    with requests.Session() as session:
        # Neither a proxy nor a redirect may take text that is meant for this machine elsewhere.
        session.trust_env = not is_this_machine(url)
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        response = session.post(
            url, json=body, headers=headers, timeout=(_CONNECT_SECONDS, seconds), allow_redirects=False
        )
    if response.status_code != 200:
        raise requests.HTTPError(response=response)
    return response.json()
