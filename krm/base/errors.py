"""The exception that bad input raises, and its kinds."""

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from krm.base.source import Place

Severity = Literal["error", "warning", "info"]
_CLASSES: dict[str, type["InputError"]] = {}


class InputError(Exception):
    """A mistake in what the user gave us. `code` is stable and has a section in docs/diagnostics.

    As OSError does with an errno, it becomes the subclass declared for its code, for `except` to catch.
    """

    def __init_subclass__(cls, codes: tuple[str, ...] = ()) -> None:
        _CLASSES.update(dict.fromkeys(codes, cls))

    def __init__(
        self, code: str, message: str, at: "Place | None" = None, help: str = "", cause: str = ""
    ) -> None:
        """Errors with the same code and `cause` are reported as one."""
        super().__init__(message)
        if type(self) is InputError:
            self.__class__ = _CLASSES.get(code, InputError)
        self.code = code
        self.message = message
        self.at = at
        self.help = help
        self.cause = cause

    def __str__(self) -> str:
        return self.message  # which a caller may have added to, or censored


class PathMissing(InputError, codes=("path-missing", "path-ignored")): ...


class PathIgnored(InputError, codes=("flux-path-ignored",)): ...


class PathForbidden(InputError, codes=("path-forbidden",)): ...


class PathUnreadable(InputError, codes=("path-unreadable",)): ...


class KustomizationMissing(InputError, codes=("kustomization-missing",)): ...


class UnitMissing(InputError, codes=("flux-kustomization-missing",)): ...


class SourceUnmapped(InputError, codes=("flux-source-unmapped",)): ...


class LimitExceeded(InputError, codes=("limit-exceeded",)): ...


class NotText(InputError, codes=("file-encoding",)): ...


class NotAManifest(InputError, codes=("resource-invalid", "yaml-template")): ...


class BadAlias(InputError, codes=("yaml-alias",)): ...


class BadFieldPath(InputError, codes=("field-path",)): ...


class WrongType(InputError, codes=("field-type",)): ...


class ResourceDuplicate(InputError, codes=("resource-duplicate",)): ...


class TargetMissing(InputError, codes=("target-missing",)): ...


class FunctionMissing(InputError, codes=("function-missing",)): ...


class FunctionDisabled(InputError, codes=("function-disabled",)): ...


class HelmDisabled(InputError, codes=("helm-disabled",)): ...


class RemoteDisabled(InputError, codes=("remote-disabled",)): ...


class RemoteFailed(InputError, codes=("remote-failed",)): ...


class TemplateError(InputError):
    line = 0
    """The line within a template of several lines, which the message then names."""
    without_line = ""
    """The message for a caller that points at the line itself."""


class UnpredictableTemplate(TemplateError):
    """The template is valid, but uses the time or chance, so nobody can say what it will give."""


class ServerFault(InputError):
    """A server gave no answer, or failed by its own account. The input may be right, so nothing is known."""


def is_server_fault(stderr: str) -> bool:
    """Return whether git, ssh or helm says that a server is down, as opposed to "not found" or "denied"."""
    import re

    pattern = (
        "could not resolve|no such host|name or service not known|name resolution|nodename nor servname"
        "|failed to connect|connection refused|network is unreachable|no route to host|timed out|dial tcp"
        "|connection reset|empty reply|deadline exceeded|certificate (verif|signed|problem)"
        r"|(error:|status code|http| :) (408|429|5\d\d)\b"
    )
    return bool(re.search(pattern, stderr, re.IGNORECASE))


class ProgrammingError(InputError, TypeError):
    """A function misuses the SDK. The message names types and fields, and never a value."""

    def __init__(self, message: str, help: str = "") -> None:
        super().__init__("function-invalid", message, help=help)

    def __str__(self) -> str:
        return f"{self.message}; {self.help}" if self.help else self.message
