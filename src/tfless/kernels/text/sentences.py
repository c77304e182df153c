"""Breaking text into fragments that may be sentences: each ends with terminal marks and then closing ones."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from tfless.errors import InternalError
from tfless.ir.dtypes import INT64, Array
from tfless.kernels import checks
from tfless.kernels.registry import kernel
from tfless.kernels.sparse.entries import splits_of
from tfless.kernels.strings.unicode import unicode_transcode
from tfless.kernels.text.rows import to_lists
from tfless.kernels.text.unicode_data import characters

# The properties of a fragment.
_HAS_TERMINAL, _HAS_SEVERAL_TERMINALS, _HAS_CLOSING, _CLOSES_ITS_OPENING = 1, 2, 4, 8
# The properties of a token.
_IS_EMOTICON, _IS_ACRONYM = 0x80, 0x100

EMOTICONS = r"""
    :(:) :) :( :o) :] :3 :> =] =) :} :^) :-D :-))))) :-)))) :-))) :-)) :-) >:[ :-( :-c :c :-< :< :-[ :[
    :{ ;( :-|| :@ >:( :'-( :'( :'-) :') D:< >:O :-O :-o :* :-* :^* ;-) ;) *-) *) ;-] ;] ;^) :-, >:P :-P
    :p =p :-p :P =P ;p ;-p ;P ;-P >:\ >:/ :-/ :-. :/ :\ =/ =\ :| :-| :$ :-# :# O:-) 0:-) 0:) 0;^) >:)
    >;) >:-) }:-) }:) 3:-) >_>^ ^<_< |;-) |-O :-J :-& :& #-) <3 8-) ^_^ :D =D O=) }=) B) B-) =| -_- o_o;
    u_u :-\ :s :S :-s :-S ;* ;-*=( >.< >:-( >=( ;_; T_T ='( >_< D: :o =o o.o :O =O O.O x_x X-( X( X-o
    X-O :X) (=^.^=) (=^..^=) =^_^= -<@% :(|) (]:{ <\3 ~@~ 8'( XD DX
""".split()  # noqa: SIM905
"""Those that end a fragment of text. Where one starts another, the first that is listed wins."""


class _Fragment(NamedTuple):
    start: int
    end: int
    properties: int = 0
    terminal: int = -1


class _Marks(NamedTuple):
    """Unicode's classes of marks, with TF Text's additions."""

    ellipses: frozenset[str]
    terminal: frozenset[str]
    opening: frozenset[str]
    closing: frozenset[str]
    quotation: frozenset[str]
    punctuation: frozenset[str]


@cache
def _marks() -> _Marks:
    ellipses = frozenset(["...", "\u2026"])
    return _Marks(
        ellipses,
        terminal=ellipses.union(characters("terminal"), "\u037e\u055c\u055e\u17d4"),
        opening=frozenset(characters("opening") + "<\ufd3e"),
        closing=frozenset(characters("closing") + ">\ufd3f"),
        quotation=frozenset(characters("quotation") + "`\uff02\uff07") | {"''"},
        punctuation=frozenset(characters("punctuation") + characters("dash") + "`<>~\u166d"),
    )


def _tensors(rows: Sequence[Sequence[_Fragment]]) -> tuple[Array, ...]:
    table = np.array([fragment for row in rows for fragment in row], INT64).reshape(
        -1, len(_Fragment._fields)
    )
    return *table.T.copy(), np.array(list(map(len, rows)), INT64)


def _any_of(options: Iterable[str]) -> bytes:
    return b"(?:%s)" % b"|".join(re.escape(option.encode()) for option in options)


def _longest_of(options: Iterable[str]) -> bytes:
    return _any_of(sorted(options, key=len, reverse=True))


class _TextBreaker:
    """Finds fragments in UTF-8, with offsets in bytes."""

    def __init__(self) -> None:
        marks = _marks()
        emoticon, ellipsis, terminal = (
            _any_of(EMOTICONS),
            _any_of(marks.ellipses),
            _longest_of(marks.terminal),
        )
        closing = _any_of(marks.closing | (marks.terminal & marks.quotation))
        first_bytes = re.escape(bytes({option.encode()[0] for option in (*EMOTICONS, *marks.terminal)}))
        self.ending = re.compile(
            rb"(?=[A-Z%s])(?:%s|(?:[A-Z]\.){2,}|%s)(?:%s|%s)*+(?P<closing>%s(?:%s|%s|%s)*+)?"
            % (first_bytes, emoticon, terminal, emoticon, terminal, closing, emoticon, closing, ellipsis)
        )
        self.weak_terminal = re.compile(b"%s|%s" % (emoticon, ellipsis))
        self.punctuation = re.compile(_any_of(marks.punctuation))
        # TensorFlow skips only the first byte of a space that has several.
        narrow = [space for space in characters("space") if space.isascii()]
        self.spaces = re.compile(b"%s*+(?:(?=%s).)?" % (_any_of(narrow), _any_of(characters("space"))))

    def __call__(self, text: bytes) -> Iterator[_Fragment]:
        end = 0
        while (spaces := self.spaces.match(text, end)) and (start := spaces.end()) < len(text):
            if (ending := self.ending.search(text, start)) is None:
                yield _Fragment(start, len(text))
                return
            first, end = ending.span()
            terminals_end = ending.start("closing") if ending["closing"] else end
            properties = _HAS_TERMINAL
            if self._has_second_terminal(text, first, terminals_end):
                properties |= _HAS_SEVERAL_TERMINALS
            if ending["closing"]:
                properties |= _HAS_CLOSING
            yield _Fragment(start, end, properties, self._main_terminal(text, first, terminals_end))

    def _main_terminal(self, text: bytes, first: int, end: int) -> int:
        weak = next((at for at in range(end, first, -1) if self.weak_terminal.match(text, at)), end)
        return first if weak == end else weak

    def _has_second_terminal(self, text: bytes, first: int, end: int) -> bool:
        """Whether punctuation other than an ellipsis or an emoticon follows the first mark."""
        at = first
        while at < end:
            weak = self.weak_terminal.match(text, at)
            if at > first and weak is None and self.punctuation.match(text, at):
                return True
            at = weak.end() if weak else at + 1
        return False


_text_breaker = cache(_TextBreaker)


@kernel("SentenceFragmentsV2")
def fragments_of_text(documents: Array) -> tuple[Array, ...]:
    return _tensors([list(_text_breaker()(text)) for text in documents.flat])


class _Token(NamedTuple):
    word: str
    properties: int

    @property
    def is_weak_terminal(self) -> bool:
        return self.word in _marks().ellipses or bool(self.properties & _IS_EMOTICON)

    @property
    def is_terminal(self) -> bool:
        return self.word in _marks().terminal or self.is_weak_terminal

    @property
    def starts_ending(self) -> bool:
        return self.is_terminal or (bool(self.properties & _IS_ACRONYM) and self.word.endswith("."))

    @property
    def is_closing(self) -> bool:
        return self.word in _marks().closing or (self.is_terminal and self.word in _marks().quotation)


def _skip(tokens: Sequence[_Token], start: int, passes: Callable[[_Token], bool]) -> int:
    return next((at for at in range(start, len(tokens)) if not passes(tokens[at])), len(tokens))


def _break_tokens(tokens: Sequence[_Token]) -> Iterator[_Fragment]:
    """Finds fragments among tokens, with offsets in tokens."""
    marks, start, opened_a_fragment = _marks(), 0, False
    while start < len(tokens):
        first = _skip(tokens, start, lambda x: not x.starts_ending)
        if first == len(tokens):
            yield _Fragment(start, first)
            return
        terminals_end = _skip(tokens, first + 1, lambda x: x.is_terminal)
        end = _skip(tokens, terminals_end, lambda x: x.is_closing or x.is_weak_terminal)
        if openings := [at for at in range(start, end) if tokens[at].word in marks.opening]:
            opened_a_fragment = openings[-1] == start
        properties = _HAS_TERMINAL
        if any(
            x.word in marks.punctuation and not x.is_weak_terminal for x in tokens[first + 1 : terminals_end]
        ):
            properties |= _HAS_SEVERAL_TERMINALS
        if end > terminals_end:
            properties |= _HAS_CLOSING | (_CLOSES_ITS_OPENING if opened_a_fragment else 0)
        # In "agreed ... !" the main terminal is the one after the ellipsis.
        after_weak = [at + 1 for at in range(first, terminals_end) if tokens[at].is_weak_terminal]
        terminal = after_weak[-1] if after_weak and after_weak[-1] < terminals_end else first
        yield _Fragment(start, end, properties, terminal)
        start = end


@kernel("SentenceFragments")
def fragments_of_tokens(
    lengths: Array, starts: Array, ends: Array, words: Array, properties: Array, *, input_encoding: str
) -> tuple[Array, ...]:
    checks.check_rank(lengths, 1, "row_lengths")
    checks.check_rank(words, 1, "token_word")
    for other in (starts, ends, properties):
        checks.check_same_shape(words, other, "the tokens' words, offsets and properties")
    if not all(words):
        raise InternalError("a token is empty")
    recode = unicode_transcode(
        input_encoding=input_encoding,
        output_encoding="UTF-8",
        errors="replace",
        replacement_char=0xFFFD,
        replace_control_characters=False,
    )
    texts, splits = np.array([word.decode() for word in recode(words)], object), splits_of(lengths)
    rows = zip(to_lists(texts, splits), to_lists(properties, splits))
    return _tensors([list(_break_tokens(list(map(_Token, *row)))) for row in rows])
