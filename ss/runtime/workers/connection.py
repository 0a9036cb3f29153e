"""Reaches a Temporal server, with the namespace, TLS and API key of Temporal's own settings."""

import logging
import os
import re
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

import anyio

from ss.host.loopback import is_loopback
from ss.host.secrets import Secrets
from ss.lang.diagnostics import Fatal, needs_extra, shorten
from ss.runtime.workers import limits

if TYPE_CHECKING:
    from temporalio.client import Client
    from temporalio.runtime import Runtime
    from temporalio.service import RPCError

_SETTINGS = "`strusky help workers` lists the TEMPORAL_ settings."
_KEY = "The Temporal server at {address} did not let this computer in.", "Check TEMPORAL_API_KEY. " + _SETTINGS
_TOO_OLD = (
    "The Temporal server at {address} does not offer standalone activities, which workers need.",
    "Use Temporal Server 1.31 or later, with activity.enableStandalone set to true in its dynamic config.",
)
_NO_ANSWER = (
    "No Temporal server answers at {address}.",
    "Check the name and the port, and start the server if it is not running: temporal server start-dev\n"
    "If it is running, both sides must agree on TLS. " + _SETTINGS,
)
_CERTIFICATE = (
    "No secure connection could be made to the Temporal server at {address}.",
    "Check the certificates. An API key turns TLS on: for a server without it, set TEMPORAL_TLS=false. " + _SETTINGS,
)
_UNENCRYPTED = (
    "Nothing was sent to {address}: it is another computer, and others on the network could read your prompts there.",
    "Reach it through an SSH tunnel, or set TEMPORAL_API_KEY or a client certificate for a server that asks for one.\n"
    "If you trust everyone on this network, set TEMPORAL_TLS=false. " + _SETTINGS,
)
_REFUSALS = {  # by gRPC status
    "UNAUTHENTICATED": _KEY,
    "PERMISSION_DENIED": _KEY,
    "UNIMPLEMENTED": _TOO_OLD,
    "NOT_FOUND": (
        'The Temporal server at {address} has no namespace called "{namespace}".',
        "Set TEMPORAL_NAMESPACE to one that it has.",
    ),
}
# A failure to connect has no status, only words.
_BY_WORDS = {"unauthenticated": _KEY, "permission": _KEY, "authentication": _KEY} | dict.fromkeys(
    ("certificate", "tls", "invalidmessage", "invalidcontenttype"), _CERTIFICATE
)
_TRANSIENT = {"UNAVAILABLE", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED", "ABORTED", "CANCELLED", "UNKNOWN", "INTERNAL"}


def require() -> None:
    """Raise Fatal unless the extra is installed."""
    try:
        import temporalio.client  # noqa: F401
    except ImportError:
        raise needs_extra("temporal", "working through Temporal") from None


async def connect(address: str, secrets: Secrets) -> "Client":
    """A client of a server that can carry our calls. Its key is added to `secrets`. Raises Fatal."""
    require()
    from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
    from temporalio.client import Client
    from temporalio.envconfig import ClientConfig
    from temporalio.service import RPCError

    try:
        settings = ClientConfig.load_client_connect_config()
    except (RuntimeError, ValueError, OSError):  # its words may quote a line that holds a key
        hint = f"Check the TEMPORAL_ variables, the files that they name, and temporal.toml. {_SETTINGS}"
        raise Fatal("Temporal's settings on this computer cannot be read.", hint) from None
    if not is_loopback(_host(address)) and not _is_private_or_waived(settings):
        raise Fatal(_UNENCRYPTED[0].format(address=address), _UNENCRYPTED[1])
    settings["target_host"] = address
    secrets.add("TEMPORAL_API_KEY", settings.get("api_key") or "")
    secrets.add_among(settings.get("rpc_metadata") or {})
    try:
        with anyio.fail_after(limits.CONNECT_SECONDS):
            client = await Client.connect(**settings, runtime=_quiet_runtime(os.getpid()))
            about = await client.workflow_service.describe_namespace(
                DescribeNamespaceRequest(namespace=client.namespace)
            )
    except RPCError as error:
        raise refusal(error, address, settings.get("namespace", "default"), secrets) from None
    except (RuntimeError, ValueError, TimeoutError) as error:
        said = str(error).lower()
        title, hint = next((words for sign, words in _BY_WORDS.items() if sign in said), _NO_ANSWER)
        raise Fatal(title.format(address=address), hint) from None
    if not about.namespace_info.capabilities.standalone_activities:
        raise Fatal(_TOO_OLD[0].format(address=address), _TOO_OLD[1])
    return client


def _host(address: str) -> str:
    return re.sub(r":\d*$", "", address.rpartition("://")[2]).strip("[]")


def _is_private_or_waived(settings: Mapping[str, Any]) -> bool:
    """Whether it has TLS and a way to sign in, or the user has turned TLS off. A key turns TLS on by itself."""
    tls = settings.get("tls")
    signs_in = getattr(tls, "client_cert", None) or (tls and settings.get("rpc_metadata"))
    return tls is False or bool(settings.get("api_key") or signs_in)


def is_transient(error: "RPCError") -> bool:
    """Whether the same request may well succeed in a moment."""
    return error.status.name in _TRANSIENT


def refusal(error: "RPCError", address: str, namespace: str, secrets: Secrets) -> Fatal:
    if words := _NO_ANSWER if is_transient(error) else _REFUSALS.get(error.status.name):
        return Fatal(words[0].format(address=address, namespace=namespace), words[1])
    title = f"The Temporal server at {address} refused a request: {shorten(secrets.hide(error.message), 300)}"
    return Fatal(title, "Show this to whoever looks after that server.")


async def is_reachable(client: "Client") -> bool:
    from temporalio.api.workflowservice.v1 import GetSystemInfoRequest
    from temporalio.service import RPCError

    with anyio.move_on_after(limits.SILENCE_SECONDS):
        try:
            await client.workflow_service.get_system_info(GetSystemInfoRequest())
        except RPCError as error:
            return not is_transient(error)
        return True
    return False


@cache
def _quiet_runtime(process: int) -> "Runtime":
    """The SDK logs tracebacks for what is routine here, such as a model's error. A runtime does not survive a fork."""
    from temporalio.runtime import Runtime, TelemetryConfig

    logging.getLogger("temporalio").addHandler(logging.NullHandler())
    return Runtime(telemetry=TelemetryConfig(logging=None))
