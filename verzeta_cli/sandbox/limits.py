"""What a command may write, read and reach, in terms that name no kernel. Every path is a real one."""

from verzeta_cli.frozen import Frozen
from verzeta_cli.shell.values import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping


class Limits(Frozen):
    project: str | None = None
    writable: tuple[str, ...] = ()
    read_only: tuple[str, ...] = ()  # inside what is writable
    hidden: tuple[str, ...] = ()  # they need not exist
    shown: tuple[str, ...] = ()  # inside what is hidden
    sockets: tuple[str, ...] | None = None  # open beside the project's own; None leaves all open
    filters_network: bool = False
    proxies: "Mapping[str, str] | None" = None  # the user's variables, if commands get vz's proxy in their place
    megabytes: int = 0
    processes: int = 0

    def hides(self, path: str) -> bool:
        """The innermost entry decides."""
        return len(innermost(path, self.hidden)) > len(innermost(path, self.shown))

    @property
    def holds_connections(self) -> bool:
        return self.filters_network or self.sockets is not None


def innermost(path: str, folders: "Iterable[str]") -> str:
    """The deepest of `folders` that is `path` or holds it; "" if none does. An empty name holds nothing."""
    return max((folder for folder in folders if is_within(path, folder)), key=len, default="")


def folders_above(path: str, top: str = "") -> list[str]:
    """Those between `top` and `path`, outermost first."""
    names = path[len(top) :].split("/")
    return [top + "/".join(names[:count]) for count in range(2, len(names))] if is_within(path, top or "/") else []
