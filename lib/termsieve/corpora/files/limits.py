"""The sizes past which a corpus is refused, each checked while it is read."""

DOCUMENT_CHARACTERS = 10_000_000
CATEGORIES = 1_000
DISTINCT_TERMS = 10_000_000
TERM_CATEGORY_PAIRS = 1_000_000_000

# For a corpus that is read whole rather than streamed.
DOCUMENTS_IN_MEMORY = 1_000_000
CHARACTERS_IN_MEMORY = 1_000_000_000
