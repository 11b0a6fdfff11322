"""Markdown, HTML, web archives, wiki dumps, and the phrase lists made from Wiktionary."""

import bz2
import gzip
import json
from unittest.mock import patch
from xml.sax.saxutils import escape

import pytest
from test_sources_reading import documents, texts, write

from kb.errors import KbError
from kb.sources import stream
from kb.sources.predicate_lists import read_phrases

MARKDOWN = """---
title: Notes
---
# Floods

Rain **caused** [a flood](http://example.org)
in `zone 4`. ![map](map.png)

```
x = 1

y = 2
```

- One.
- Two.
"""
PAGE = """<!DOCTYPE html><title>Hidden</title><nav><pre>Home</pre></nav><h1>Floods</h1>
<p>Rain <b>cause</b>d a
flood &amp; a café shut.<script>var x;</script><pre>code</pre><ul><li>One<li>Two<br>lines</ul>"""
PAGE_TEXT = "Floods\n\nRain caused a flood & a café shut.\n\nOne\n\nTwo\nlines"


def test_markdown_gives_paragraphs_without_code(tmp_path):
    path = write(tmp_path / "a.md", MARKDOWN)
    expected = [
        ("line 4", "Floods"),
        ("line 6", "Rain caused a flood\nin zone 4."),
        ("line 15", "One."),
        ("line 16", "Two."),
    ]
    assert documents(path) == expected
    with patch.object(stream, "BATCH_BYTES", 25):
        assert documents(path) == expected


def test_html_gives_what_a_reader_sees(tmp_path):
    assert texts(write(tmp_path / "a.html", PAGE)) == [PAGE_TEXT]


def warc_record(kind, content_type, body):
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: http://me:pw@example.org/{kind}\r\n"
        f"Content-Type: {content_type}\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    return head.encode() + body + b"\r\n\r\n"


def response(status, content_type, body):
    head = f"HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\n\r\n"
    return warc_record("response", "application/http; msgtype=response", head.encode() + body)


def test_web_archives(tmp_path):
    records = [
        warc_record("warcinfo", "application/warc-fields", b"robots: obey"),
        response("200 OK", "text/html; charset=macintosh", PAGE.encode("mac_roman")),
        response("404 Not Found", "text/html", b"<p>Gone"),
        response("200 OK", "image/png", b"\x89PNG"),
        warc_record("conversion", "text/plain", b"Menu\nRain caused floods."),
    ]
    assert documents(write(tmp_path / "a.warc.gz", b"".join(map(gzip.compress, records)))) == [
        ("http://example.org/response", PAGE_TEXT),
        ("http://example.org/conversion", "Menu\n\nRain caused floods."),
    ]
    for cut in (10, 60):
        with pytest.raises(KbError, match="cut short"):
            texts(write(tmp_path / "a.warc", b"".join(records)[:-cut]))


def dump(*pages):
    body = "".join(
        f"<page><title>{title}</title>{marks}<revision><text>{escape(text)}</text></revision></page>"
        for title, marks, text in pages
    )
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{body}</mediawiki>'


def test_a_wiki_dump_gives_the_prose_of_articles(tmp_path):
    article = (
        "{{Infobox|a=b}}\n[[File:A.png|thumb|A [[map]]]]\n'''Rain''' causes [[flood]]s and "
        "[[Landslide|slides]].<ref>{{cite|x}}</ref>\n== Kinds ==\n* Drizzle\n* Storm\n"
        "{|\n| cell\n|}\n[[Category:Weather]]"
    )
    content = dump(
        ("Rain", "<ns>0</ns>", article),
        ("Talk:Rain", "<ns>1</ns>", "Chat."),
        ("Rainfall", '<ns>0</ns><redirect title="Rain"/>', "#REDIRECT [[Rain]]"),
    )
    path = write(tmp_path / "wiki.xml.bz2", bz2.compress(content.encode()))
    assert documents(path) == [
        ("Rain", "Rain causes floods and slides.\n\nKinds\n\nDrizzle\n\nStorm")
    ]
    with pytest.raises(KbError, match="cut short"):
        texts(write(tmp_path / "wiki.xml", content[:-30]))


def test_phrases_from_a_wiktionary_dump(tmp_path):
    verb = "==English==\n===Verb===\n{{en-verb}}\n# To stop.\n#: An example.\n"
    entries = {
        "give up": verb,
        "kick the bucket": "==English==\n===Etymology 1===\n====Verb====\n# To die.",
        "gave up": "==English==\n===Verb===\n# {{infl of|en|give up||spast}}\n#: An example.",
        "give": verb,
        "rain cats and dogs": verb,
        "hot dog": "==English==\n===Noun===\n# Food.\n==Dutch==\n===Verb===\n# To eat.",
    }
    content = dump(*((title, "<ns>0</ns>", text) for title, text in entries.items()))
    assert read_phrases(str(write(tmp_path / "a.xml", content))) == ["give up", "kick the bucket"]


def test_phrases_from_wiktextract(tmp_path):
    verb = {"pos": "verb", "lang_code": "en", "senses": [{"glosses": ["To stop."]}]}
    entries = [
        verb | {"word": "give up"},
        verb | {"word": "gave up", "senses": [{"form_of": [{"word": "give up"}]}]},
        verb | {"word": "give", "derived": [{"word": "give in"}]},
        verb | {"word": "Rad fahren", "lang_code": "de"},
        verb | {"word": "hot dog", "pos": "noun"},
    ]
    path = write(tmp_path / "a.jsonl", "\n".join(map(json.dumps, entries)))
    assert read_phrases(str(path)) == ["give up"]


def test_phrases_from_a_plain_list(tmp_path):
    path = write(tmp_path / "a.txt", "# mine\nGive  Up # why\n\nrain cats and dogs\ngive\ngive up")
    assert read_phrases(str(path)) == ["give up", "rain cats and dogs"]
    with pytest.raises(KbError, match="holds no phrases"):
        read_phrases(str(write(path, "give\n")))
