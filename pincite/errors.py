"""The failures that pincite expects. Each message names the cause and what to do next."""


class PinciteError(Exception):
    """Stops the command. Shown to the user without a traceback."""


class DocumentError(Exception):
    """Fails one document. The build records the reason and goes on."""


class TransientError(DocumentError):
    """A failure that is not the document's fault, such as an endpoint that is down. The next build tries again."""
