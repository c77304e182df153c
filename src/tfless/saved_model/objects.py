"""What every saved object has: children for attributes, help that lists them, and a way to be pickled."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from tfless.formats.protos import Message
from tfless.runtime.session import Session


class Origin(NamedTuple):
    """Where an object comes from."""

    session: Session
    children: Mapping[str, Any]
    recipe: tuple[Callable[..., Any], tuple[Any, ...]]
    """A function and its arguments, which make the object again from a pickle."""


class _Help:
    """A `__doc__` that is the class's docstring on the class, and the object's own help on an object."""

    def __init__(self, docstring: str | None) -> None:
        self._docstring = docstring

    def __get__(self, instance: SavedObject | None, owner: type) -> str | None:
        return self._docstring if instance is None else instance._help()


class _Overridable:
    def __init__(self, member: Any) -> None:
        self._member = member

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: SavedObject | None, owner: type) -> Any:
        if instance is not None and self._name in instance._origin.children:
            return instance._origin.children[self._name]
        return self._member.__get__(instance, owner)


def unless_saved(member: Any) -> Any:
    """A decorator for a member that TensorFlow's object lacks. A child of the same name comes first."""
    return _Overridable(member)


class _Documented:
    def __init_subclass__(cls) -> None:
        cls.__doc__ = _Help(cls.__doc__)  # type: ignore[assignment]


class SavedObject(_Documented):
    """An object of a loaded model. Its attributes are the children that were saved with it."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin

    @unless_saved  # type: ignore[prop-decorator]
    @property
    def session(self) -> Session:
        """The session that holds the model's state."""
        return self._origin.session

    @unless_saved
    def close(self) -> None:
        """Release the whole model's state."""
        self._origin.session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._origin.session.close()

    def __getattr__(self, name: str) -> Any:
        if name not in self._origin.children:
            names = [key for key in self._origin.children if is_public(key)]
            raise AttributeError(f"the saved object has no attribute {name!r}; it has {names!r:.1000}")
        return vars(self).setdefault(name, self._origin.children[name])

    def __dir__(self) -> list[str]:
        return list({*super().__dir__(), *self._origin.children})

    def __reduce__(self) -> tuple[Any, ...]:
        return self._origin.recipe

    def __repr__(self) -> str:
        callables = [printable(name) for name, child in self._public_children() if callable(child)]
        others = [printable(name) for name, child in self._public_children() if not callable(child)]
        parts = [f"{what}: {', '.join(x)}" for what, x in (("call", callables), ("read", others)) if x]
        return f"<{'; '.join([type(self).__name__, *parts])}>"

    def _public_children(self) -> Iterator[tuple[str, Any]]:
        return ((name, getattr(self, name)) for name in self._origin.children if is_public(name))

    def _summary(self) -> list[str]:
        """What the help of this object's parent says of it."""
        return [repr(self)]

    def _help(self) -> str:
        lines = []
        for name, child in self._public_children():
            lines += [printable(name), *(f"    {line}" for line in _summary_of(child))]
        return "\n".join(lines or self._summary())


class CallableObject(SavedObject):
    """An object that was saved with a `__call__`."""

    if TYPE_CHECKING:

        def __call__(self, /, *args: Any, **kwargs: Any) -> Any: ...

    else:
        # The child is called in the method's place, with no frame between.
        __call__ = property(attrgetter("_called"))

    def __getattr__(self, name: str) -> Any:
        if name == "_called":
            return vars(self).setdefault(name, self._origin.children["__call__"])
        return super().__getattr__(name)


def note_versions(root: SavedObject, meta_graph: Message) -> None:
    """Give the root object the attributes that say which TensorFlow saved it."""
    for name in ("tensorflow_version", "tensorflow_git_version"):
        setattr(root, name, getattr(meta_graph.meta_info_def, name))


def is_public(name: str) -> bool:
    return name == "__call__" or not name.startswith("_")


def printable(name: str) -> str:
    """A model's name for something, quoted if a terminal might act on it."""
    return name if name.isprintable() else repr(name)


def _summary_of(child: Any) -> list[str]:
    if isinstance(child, SavedObject):
        return child._summary()
    if isinstance(child, Mapping):
        return [f"a mapping with the keys {list(child)}"]
    if isinstance(child, list):
        return [f"a list of {len(child)}"]
    return [child.__doc__ if callable(child) else f"{child!r:.100}"]
