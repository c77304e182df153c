"""Random changes to bytes, and to protobuf messages."""

from collections.abc import Iterator
from random import Random
from typing import Any

from google.protobuf.descriptor import FieldDescriptor

from tfless.formats.protos import Message
from tfless.formats.varints import write_varints

SMALL = (0, 1, 2, 3, 4, -1, -2)
LARGE = (65, 255, 256, 2**31 - 1, -(2**31), 2**32, 2**40, 2**62, 2**63 - 1, -(2**63))
FLOATS = (0.0, 1.0, -1.0, 0.5, 2.5, 1e-30, 1e30, float("inf"), float("-inf"), float("nan"))
ESCAPE = "\x1b[2J"
TEXTS = ("", "a", "1", "-2.5", "a b", "é", "\0", "../a", "(a*)*", "{}%s", "'\"\n" + ESCAPE)


def integer(rng: Random) -> int:
    return rng.choice(SMALL if rng.random() < 0.7 else LARGE)


def mutate_bytes(rng: Random, original: bytes) -> bytes:
    data = bytearray(original)
    for _ in range(rng.choice((1, 1, 1, 2, 3, 8))):
        at, size = rng.randrange(len(data) or 1), rng.choice((1, 1, 2, 4, 8))
        match rng.randrange(10):
            case 0 | 1 if data:
                data[at] ^= 1 << rng.randrange(8)
            case 2 if data:
                data[at] = (data[at] + rng.choice((-2, -1, 1, 2))) % 256
            case 3 | 4:
                data[at : at + size] = (integer(rng) % 256**size).to_bytes(
                    size, rng.choice(("little", "big"))
                )
            case 5:
                data[at : at + 1] = write_varints([integer(rng) % 2**64])
            case 6:
                del data[at : rng.choice((at + size, at + size, len(data)))]
            case 7:
                start = rng.randrange(len(data) or 1)
                data[at:at] = data[start : start + rng.randrange(64)]
            case _:
                data[at : at + size] = rng.randbytes(size)
    return bytes(data)


def messages_in(message: Message) -> Iterator[Message]:
    yield message
    for field, value in message.ListFields():
        if field.message_type is None:
            continue
        if field.message_type.GetOptions().map_entry:
            children = [value[key] for key in sorted(value)]
        else:
            children = [value] if hasattr(value, "ListFields") else value
        for child in children:
            if hasattr(child, "ListFields"):
                yield from messages_in(child)


def mutate_message(rng: Random, root: Message) -> None:
    """Set, clear or extend one field, somewhere in the message. The result still parses."""
    message = rng.choice(list(messages_in(root)))
    present = [field for field, _ in message.ListFields()]
    fields = present if present and rng.random() < 0.8 else list(message.DESCRIPTOR.fields)
    if not fields:
        return
    field = rng.choice(fields)
    value = getattr(message, field.name)
    if rng.random() < 0.1:
        message.ClearField(field.name)
    elif hasattr(value, "keys"):
        if value:
            del value[rng.choice(sorted(value))]
    elif hasattr(value, "ListFields"):
        value.SetInParent()
    elif not hasattr(value, "append"):
        setattr(message, field.name, _scalar(rng, field, value))
    elif value and rng.random() < 0.3:
        del value[rng.randrange(len(value))]
    elif field.message_type:
        value.append(rng.choice(value)) if value else value.add()
    elif value and rng.random() < 0.7:
        place = rng.randrange(len(value))
        value[place] = _scalar(rng, field, value[place])
    else:
        value.append(_scalar(rng, field, b""))


def _scalar(rng: Random, field: FieldDescriptor, old: Any) -> Any:
    match field.cpp_type:
        case field.CPPTYPE_ENUM:
            return rng.choice(field.enum_type.values[: rng.choice((11, 24, None))]).number
        case field.CPPTYPE_BOOL:
            return not old
        case field.CPPTYPE_FLOAT | field.CPPTYPE_DOUBLE:
            return rng.choice(FLOATS)
        case field.CPPTYPE_STRING if field.type == field.TYPE_STRING:
            return rng.choice(TEXTS)
        case field.CPPTYPE_STRING:
            return mutate_bytes(rng, old) if old and rng.random() < 0.7 else rng.choice(TEXTS).encode()
        case field.CPPTYPE_INT32:
            return max(-(2**31), min(integer(rng), 2**31 - 1))
        case field.CPPTYPE_INT64:
            return integer(rng)
    return integer(rng) % (2**32 if field.cpp_type == field.CPPTYPE_UINT32 else 2**64)
