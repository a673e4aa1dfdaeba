"""How a file was written, by DuckDB's reading of its metadata."""

from dataclasses import dataclass
from pathlib import Path

import duckdb

from cases import CODECS, ENCODINGS, Case
from values import expect


@dataclass(frozen=True)
class Chunk:
    path: tuple[str, ...]
    physical_type: str
    codec: str
    # These two describe the data pages.
    encodings: frozenset[str]
    page_types: frozenset[str]
    is_all_null: bool
    has_column_index: bool

    @property
    def column(self) -> str:
        return self.path[0]


def chunks(path: Path) -> list[Chunk]:
    query = """
        SELECT path_in_schema, type, compression, encoding_stats,
            stats_null_count = num_values, column_index_offset IS NOT NULL
        FROM parquet_metadata(?) WHERE row_group_num_rows > 0 ORDER BY row_group_id, column_id
    """
    found = []
    for name, kind, codec, counts, *flags in duckdb.execute(query, [str(path)]).fetchall():
        pages = [count for count in counts or [] if count["page_type"] != "DICTIONARY_PAGE"]
        encodings = frozenset(page["encoding"] for page in pages)
        page_types = frozenset(page["page_type"] for page in pages)
        found.append(Chunk(tuple(name.split(", ")), kind, codec, encodings, page_types, *flags))
    return found


def expect_as_asked(case: Case, written: list[Chunk]) -> None:
    for chunk, original in zip(written, chunks(case.source.path), strict=True):
        message = f"not as asked: {chunk}"
        codec = case.column_codecs.get(chunk.column, case.codec)
        expect(chunk.codec == (CODECS[codec.split(":")[0]] if codec else original.codec), message)
        if not case.has_statistics(chunk.column) or case.statistics == "chunk":
            expect(not chunk.has_column_index, message)
        elif case.encoding and chunk.physical_type == "INT64":
            expect(chunk.has_column_index, message)

        if case.encoding is None:
            expect(not original.encodings or chunk.encodings == original.encodings, message)
            continue
        expect(chunk.page_types == {"DATA_PAGE_V2" if case.version == 2 else "DATA_PAGE"}, message)
        encoding, types = ENCODINGS[case.column_encodings.get(chunk.column, case.encoding)]
        if case.falls_back:
            expect(chunk.encodings == {"RLE_DICTIONARY", "PLAIN"}, message)
        elif case.encoding == "default":
            expect(chunk.encodings <= {"RLE_DICTIONARY", "PLAIN"}, message)
        elif chunk.physical_type in types and not chunk.is_all_null:
            expect(chunk.encodings == {encoding}, message)
