"""Mastodon statuses, whose content is HTML."""

import html
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from geoglot.posts.intake import Intake
from geoglot.posts.post import Post
from geoglot.posts.values import identifier

# A server sanitises content down to a few plain tags, so patterns are enough. Python's HTMLParser
# takes quadratic time on unclosed tags.
_PARAGRAPH_END = re.compile(r"</(?:p|blockquote|pre|h[1-6])>\s*", re.IGNORECASE)
_LINE_END = re.compile(r"<br ?/?>|</li>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_ENTITY = re.compile(r"&#?\w{1,32};")


class _Account(msgspec.Struct):
    id: str | int | None = None
    acct: str | None = None


class _Status(msgspec.Struct):
    id: str | int | None = None
    account: _Account | None = None
    content: str | None = None
    language: str | None = None
    reblog: "_Status | None" = None


def is_status(record: Mapping[str, Any]) -> bool:
    return "content" in record and isinstance(record.get("account"), dict)


def read(record: Mapping[str, Any], intake: Intake) -> Post | None:
    status = msgspec.convert(record, _Status)
    written, account = status.reblog or status, status.account or _Account()
    return intake.post(
        "Mastodon",
        _plain_text(written.content or ""),
        identifier(status.id),
        account.acct or identifier(account.id),
        written.language,
    )


def _plain_text(content: str) -> str:
    text = _TAG.sub("", _LINE_END.sub("\n", _PARAGRAPH_END.sub("\n\n", content)))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text.strip())
