"""From HTML to the text that a reader of the page would see."""

from html.parser import HTMLParser

_UNSEEN = {"script", "style"}
# These may stand inside a word. Any other tag parts two words.
_INLINE = {"b", "i", "u", "s", "em", "strong", "mark", "small", "font", "ins", "del", "wbr"}


def without_html(text: str) -> str:
    """Tags, comments, scripts and styles go, and an entity becomes its character."""
    if "<" not in text and "&" not in text:
        return text
    # A < that nothing closes is plain text, as in "a<b". So is the opening of a marked section.
    marked_up, end, rest = text.rpartition(">")
    reader = _TextReader()
    reader.feed(marked_up.replace("<![CDATA[", " ").replace("<![", "<!-[") + end)
    reader.feed(rest.replace("<", "&lt;") + "\n")
    reader.close()
    return "".join(reader.pieces)


class _TextReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._seen = True

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self._seen = tag not in _UNSEEN

    def handle_endtag(self, tag: str) -> None:
        self._seen = True
        if tag not in _INLINE:
            self.pieces.append(" ")

    def handle_data(self, data: str) -> None:
        if self._seen:
            self.pieces.append(data)
