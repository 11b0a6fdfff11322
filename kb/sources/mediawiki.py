"""MediaWiki XML dumps: each article is a document, named by its title."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import ParseError, XMLPullParser

from kb.errors import KbError, require
from kb.sources.batching import Item, batched
from kb.sources.model import RECORD_BYTES, Batch, Layout, ReadOptions
from kb.sources.stream import Stream, too_long

NOT_PROSE = re.compile(
    "ref|references|table|gallery|imagemap|timeline|math|chem|score|source|syntaxhighlight|pre|"
    "script|style|templatestyles|graph|mapframe"
)
BLOCKS = {"li", "dd", "dt", "p", "div", "blockquote", "br", "hr"}
# Links that place a picture, a category or another language's page, and show no words.
UNSEEN_LINK = re.compile(r"\s*(?i:file|image|media|category)\s*:|[a-z]{2,3}(?:-[a-z]+)*:\S")
# Much of an article, and quicker to drop than to parse.
CITATION = re.compile(r"<ref\b[^<>]*/>|<ref\b[^<>]*>[^<]*</ref>")
LEFTOVERS = re.compile(r"''+|__[A-Z]+__| ?\([ ,;]*\)")
# While markup is stripped, this marks a line that is a block of its own.
OWN_LINE = "\ufdd0"


def batches(stream: Stream, options: ReadOptions) -> Iterator[Batch]:
    return batched(_documents(stream), Layout(is_crawl=True, key_column="title"))


def articles(stream: Stream) -> Iterator[tuple[str, str]]:
    """The title and latest wikitext of each page in the main namespace that is no redirect."""
    parser: Any = XMLPullParser(["start", "end"])
    root, fields, unfinished, in_other_slot = None, {}, 0, False
    try:
        for block in stream.blocks():
            parser.feed(block.decode())
            unfinished += len(block)
            for event, element in parser.read_events():
                root = element if root is None else root
                tag = element.tag.rpartition("}")[2]
                if tag == "content":  # a further slot of the revision, with a text of its own
                    in_other_slot = event == "start"
                if event == "start" or in_other_slot:
                    continue
                unfinished = 0
                if tag in ("title", "ns", "redirect", "text"):
                    fields[tag] = element.text or ""
                elif tag == "revision":
                    element.clear()
                elif tag == "page":
                    if fields.get("ns", "0") == "0" and "redirect" not in fields:
                        yield fields.get("title", ""), fields.get("text", "")
                    fields = {}
                    root.clear()
            if unfinished > RECORD_BYTES:
                raise too_long(stream.name)
        if root is not None:
            parser.close()
    except ParseError as error:
        raise KbError(
            f"{stream.name} is cut short or damaged at line {error.position[0]}, "
            "so none of it counts. Fetch it again."
        ) from None


def _documents(stream: Stream) -> Iterator[Item]:
    wiki = require("mwparserfromhell", "wiki")
    for title, wikitext in articles(stream):
        try:
            text = "".join(_prose(wiki.parse(CITATION.sub("", wikitext), skip_style_tags=True)))
        except (wiki.parser.ParserError, RecursionError):
            yield f"{stream.name}, page '{title}': its markup cannot be parsed"
            continue
        text = re.sub(f"{OWN_LINE}+(.*)", r"\n\n\1\n\n", LEFTOVERS.sub("", text))
        blocks = (" ".join(block.split()) for block in re.split(r"\n\s*\n", text))
        yield "\n\n".join(filter(None, blocks)).replace(OWN_LINE, ""), title


def _prose(wikicode: Any) -> Iterator[str]:
    """The words that a reader sees. Templates, comments and arguments give none."""
    for node in wikicode.nodes if wikicode else ():
        match type(node).__name__:
            case "Text":
                yield node.value
            case "HTMLEntity":
                yield node.normalize()
            case "Wikilink" if not UNSEEN_LINK.match(str(node.title)):
                yield from _prose(node.text or node.title)
            case "ExternalLink":
                yield from _prose(node.title)
            case "Heading":
                yield OWN_LINE
                yield from _prose(node.title)
            case "Tag" if not NOT_PROSE.fullmatch(tag := str(node.tag).lower()):
                yield OWN_LINE * (tag in BLOCKS)
                yield from _prose(node.contents)
