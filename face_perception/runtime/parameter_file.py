"""Reads a YAML file of settings: a ROS parameter file, or a plain list of names and values."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import yaml

from face_perception.errors import SettingsError

# Each is far beyond a robot's whole parameter file.
_MAX_BYTES = 250_000
_MAX_DEPTH = 30
_MAX_VALUES = 100_000  # with each alias counted in full

_OUR_NODES = ("face_perception", "*", "**")
_ESCAPED = "[\x00-\x1f\x85\xa0\u2028\u2029]"  # what the escapes in a Windows path turn into
_BACKSLASH_CURE = (
    "between double quotes a backslash starts an escape, such as \\t for a tab. "
    "Write a Windows path between single quotes, or with forward slashes"
)


def read_parameters(path: Path, names: Collection[str]) -> dict[str, Any]:
    """Our node's values. An error never quotes the file, since that may hold a password."""
    with path.open("rb") as file:
        data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise SettingsError(f"too large for a settings file: the limit is {_MAX_BYTES:,} bytes")
    try:
        return _our_parameters(_Loader(data, names).get_single_data(), names)
    except yaml.reader.ReaderError as error:
        if error.encoding == "unicode":
            problem = f"it holds the control character U+{error.character:04X}"
            raise SettingsError(f"{problem}. Save it as plain UTF-8 text") from None
        line = data[: error.position].count(b"\n") + 1
        raise SettingsError(f"line {line} is not UTF-8. Save the file as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        problem = str(error.problem)
        if "escape" in problem:
            problem = _BACKSLASH_CURE
        elif "'\\t'" in problem:
            problem = "YAML allows no tab here. Use spaces"
        elif ":\xa0".encode() in data:
            problem += ". A colon has a no-break space after it: type a plain space"
        mark = error.problem_mark
        raise SettingsError(f"line {mark.line + 1}: {problem}" if mark else problem) from None
    except (ValueError, OverflowError):  # only an escape for a character that does not exist
        raise SettingsError(_BACKSLASH_CURE) from None


class _Loader(yaml.SafeLoader):
    """Refuses what would take long to build, and what YAML would misread in silence."""

    def __init__(self, data: bytes, names: Collection[str]) -> None:
        super().__init__(data)
        self._names, self._depth = names, 0
        self._sizes: dict[yaml.Node, int] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        mark = self.peek_event().start_mark
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise _error_at(mark, f"nested more than {_MAX_DEPTH} levels deep")
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if node.end_mark is None:
            raise _error_at(mark, "an alias refers to its own parent")
        if node not in self._sizes:
            self._sizes[node] = 1 + sum(self._sizes[child] for child in _children(node))
            self._check_settings(node)
        if self._sizes[node] > _MAX_VALUES:
            raise _error_at(mark, f"its aliases expand to more than {_MAX_VALUES:,} values")
        return node

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        kind = node.tag.rpartition(":")[2]
        if kind in ("int", "float") and re.match(r"[-+]?(0\d|\d+:)", str(node.value)):
            return node.value  # as text: YAML would read 060 as 48, and 1:30 as 90
        try:
            return super().construct_object(node, deep)
        except (ValueError, AttributeError, KeyError, IndexError):
            kind = "date" if kind == "timestamp" else kind
            raise _error_at(node.start_mark, f"not a valid {kind}. Put text in quotes") from None

    def _check_settings(self, node: yaml.Node) -> None:
        seen = set()
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key, yaml.ScalarNode) and key.value in self._names:
                if key.value in seen:
                    raise _error_at(key.start_mark, f"{key.value} is set twice")
                if getattr(value, "style", None) == '"' and re.search(_ESCAPED, value.value):
                    raise _error_at(value.start_mark, _BACKSLASH_CURE)
                seen.add(key.value)


def _children(node: yaml.Node) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return [child for pair in node.value for child in pair]
    return node.value if isinstance(node, yaml.SequenceNode) else []


def _error_at(mark: yaml.Mark, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _our_parameters(document: Any, names: Collection[str]) -> dict[str, Any]:
    if document is None:
        return {}
    if not isinstance(document, dict):
        raise SettingsError(
            "expected lines of the form 'name: value', with a space after the colon"
        )
    sections = _node_sections(document, "")
    if not sections:
        return document
    if strays := _stray_settings(document, names):
        raise SettingsError(f"{strays[0]} is outside ros__parameters. Indent it under that line")
    # A robot's file may hold other nodes' parameters too.
    ours = [name for name in sections if name.rpartition("/")[2] in _OUR_NODES]
    if not ours and len(sections) > 1:
        raise SettingsError(f"none of its nodes is face_perception: {', '.join(sections)}")
    merged: dict[str, Any] = {}
    for name in ours or sections:
        merged |= _our_parameters(sections[name], names)
    return merged


def _node_sections(document: dict[str, Any], prefix: str) -> dict[str, Any]:
    sections = {}
    for key, value in document.items():
        if key == "ros__parameters":
            sections[prefix] = value
        elif isinstance(value, dict):
            sections |= _node_sections(value, f"{prefix}/{key}")
    return sections


def _stray_settings(document: dict[str, Any], names: Collection[str]) -> list[str]:
    """Settings that stand beside a node's section, where they would have no effect."""
    strays = []
    for key, value in document.items():
        if key != "ros__parameters" and isinstance(value, dict):
            strays += _stray_settings(value, names)
        elif key in names:
            strays.append(key)
    return strays
